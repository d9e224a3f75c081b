"""Which requests count as views, and the defaults. Patterns are RE2's."""

from collections import Counter

from mr.records import record


@record
class ViewRules:
    methods: list[str]
    statuses: list[str]  # such as 304 or 2xx
    assets: list[str]  # extensions
    crawlers: str  # a pattern for user agents, or nothing
    url_pattern: str
    query: str  # clean, keep or drop
    drop_parameters: list[str]  # names, in which * is any text
    keep_parameters: list[str]


# Why a well-formed line is not a view, in the order of the tests.
DISCARDS = {
    "method": "by --methods",
    "status": "by --statuses",
    "target": "for neither a path nor a URL",
    "asset": "for images, scripts, styles and other --assets",
    "pattern": "by --url-pattern",
    "crawler": "from --crawlers",
}


def describe_discards(counters: Counter[str]) -> list[str]:
    counts = {why: counters[f"discarded_{reason}"] for reason, why in DISCARDS.items()}
    return [f"{count:,} {why}" for why, count in counts.items() if count]


_IMAGES = "apng avif bmp gif heic ico jpeg jpg png svg tif tiff webp xbm"
_CODE_AND_FONTS = "cjs css js map mjs wasm webmanifest eot otf ttf woff woff2"
ASSETS = tuple(f"{_IMAGES} {_CODE_AND_FONTS}".split())

# Most name their kind, or give an address for complaints. Cubot makes phones, and only MSIE and
# Konqueror are "compatible" browsers.
CRAWLERS = "|".join(
    [
        r"(^|[^u]|[^c]u)bot|crawl|spider|scrap|slurp|archiv|fetch|scan|check|monitor|preview",
        r"https?:|www\.|\w(?-i:\.(com|org|net|io))\b([^.]|$)|feed|rss|validator|uptime|pingdom",
        r"headless|phantomjs|lighthouse|selenium|playwright|puppeteer|httrack|nutch|zgrab|nikto",
        r"^(curl|wget|java|ruby|php|node|axios|postman)|python|libwww|lwp|http[-_ ]?client",
        r"googleother|google-|-google|google favicon|externalagent|^whatsapp|-user\b|synthetic",
        r"facebook(externalhit|catalog)|internal dummy connection|kube-probe|anthropic-ai|^httpie",
        r"compatible; ?[^mk ]|\w@\w+\.[a-z]|screenshot|catchpoint|ptst/",
    ]
)

_TRACKING = """utm_* mtm_* pk_campaign pk_cid pk_content pk_keyword pk_kwd pk_medium pk_source
    *clid *clkid gbraid wbraid gclsrc gad_* srsltid _ga _gl mc_cid mc_eid _hs* __hs* hsa_* mkt_tok
    igshid igsh li_fat_id epik s_kwcid ef_id cmpid vero_* oly_* _openstat spm ref referer
    referrer"""
_SESSION = "*sessid *session session_id *sessionid session_key aspsessionid* sid oscsid zenid cfid"
_CREDENTIAL = """*token *token]* *passw* pass pwd *secret* key *apikey *api_key *api-key access_key
    *accesskeyid auth authorization authkey auth_key credential* jwt otp *nonce *csrf* *xsrf* sig
    *signature x-amz-* x-goog-* saml* *email *email]* e-mail user username user_name login
    ip *_ip ip_address"""
PARAMETERS = tuple(f"{_TRACKING} {_SESSION} {_CREDENTIAL}".split())

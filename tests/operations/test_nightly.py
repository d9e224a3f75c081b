import gzip
import os
import subprocess
import sys
import threading
from datetime import date, timedelta
from pathlib import Path

import luigi
import pytest

from tasks.step import Step
from tests.operations.scenes import RESULT, STEPS, everything_in, files_in, ratings
from tests.support import ROOT

CONFIG = """
[Nightly]
out = out
days = 5

[RelatedItems]
source = plays/{date}/*.gz
"""


def day(number):
    return date(2026, 1, 1) + timedelta(days=number)


def deliver(space, number, *, users=30, cut=False):
    content = gzip.compress(ratings(number, users).encode(), mtime=0)
    return space.write(f"plays/{day(number)}/part.gz", content[: 200 if cut else None])


def night(space, number, **options):
    return space.attempt("Nightly", out=None, date=day(number), **options)


def test_thirty_nights(space, sqlite, monkeypatch):
    late, lost, corrupt, cut_short, machine_down = {3, 17}, {7}, {10: 12, 27: 28}, 23, {14, 15}
    space.write("nightly.cfg", f"{CONFIG}export = {sqlite.url}\n")
    parsed, run_job = [], Step._run_job

    def noting_parsed_files(step, attempt, *others):
        parts = run_job(step, attempt, *others)
        new = {p.key[1] for p in parts if "rows" in p.pieces and attempt.name in str(p.pieces)}
        files = step.sources["source"].files if step.label == "ParseRatings" else []
        parsed.extend(Path(file.url).parent.name for file in files if file.digest in new)
        return parts

    monkeypatch.setattr(Step, "_run_job", noting_parsed_files)
    whole, usage, served, good_before = set(), {}, None, False
    for number in range(30):
        arrivals = {number} - late - lost | {number - 1} & late
        arrivals |= {spoiled for spoiled, repaired in corrupt.items() if repaired == number}
        for arrival in arrivals:
            deliver(space, arrival, cut=arrival == number in corrupt)
        whole |= arrivals - ({number} & corrupt.keys())
        if number == cut_short:  # a faulty backfill leaves a tenth of each recent file
            for recent in range(number - 3, number + 1):
                deliver(space, recent, users=3)
        elif number == cut_short + 1:
            for recent in range(number - 4, number):
                deliver(space, recent)
        if number in machine_down:
            good_before = False
            continue

        parsed.clear()
        outcome = night(space, number)
        spoiled = [each for each, repaired in corrupt.items() if each <= number < repaired]
        if number in late | lost:
            alarm = 3, f"plays/{day(number)}/*.gz"
        elif spoiled:
            alarm = 1, f"plays/{day(spoiled[0])}/part.gz"
        else:
            alarm = (5, "rows read fell") if number == cut_short else (0, "")
        assert outcome.status == space.alsoliked("status", "out").status == alarm[0], outcome
        if outcome.status:
            assert alarm[1] in outcome.error
        else:
            assert parsed == [str(day(number))] or not good_before
            window = "".join(ratings(each) for each in whole if number - 5 < each <= number)
            clean = space.folder / f"clean-{number}"
            space.run("RelatedItems", source=space.write("all.tsv", window), out=clean)
            served = (clean / RESULT).read_bytes(), space.parquet("related_items.parquet", clean)
        assert ((space.out / RESULT).read_bytes(), sqlite.rows("related_items")) == served
        good_before = not outcome.status
        usage[number] = sum(files_in(space.out).values()), len(list(space.out.glob("*/*/s*/*/*")))
    # A failed night keeps its own steps beside those of the three versions.
    assert max(size for size, _ in usage.values()) < 1.4 * usage[6][0]
    assert max(folders for _, folders in usage.values()) <= 4 * len(STEPS) + 5  # + a window's days
    assert usage[29][0] < 1.15 * usage[6][0]


def test_missed_nights_catch_up_where_each_has_its_own_out(space, sqlite):
    config = CONFIG.replace("out = out", "out = out/{date:%Y/%m/%d}").replace("5", "1")
    space.write("nightly.cfg", f"{config}export = {sqlite.url}\n")

    def published():
        return sorted(int(path.parent.name) - 1 for path in space.out.glob(f"*/*/*/{RESULT}"))

    for number in (0, 1, 2, 4):
        deliver(space, number)
    assert (night(space, 1).status, published()) == (0, [1])
    before = everything_in(space.folder)
    planned = space.json("plan", "Nightly", "--date", day(4))
    assert [each["date"] for each in planned] == [str(day(2)), str(day(4))]
    assert everything_in(space.folder) == before

    outcome = night(space, 4)
    assert (outcome.status, published()) == (0, [1, 2, 4])
    assert f"{day(3)}: cannot catch up yet" in outcome.stderr
    deliver(space, 3)
    assert (night(space, 4).ran, published()) == (STEPS, [1, 2, 3, 4])
    latest = space.parquet("related_items.parquet", space.out / "2026/01/05")
    assert sqlite.rows("related_items") == latest
    deliver(space, 6, users=20)
    assert "rows read fell by 33%" in night(space, 6).error  # against the latest earlier date


def test_one_failure_stops_no_other_workflow(space, sqlite):
    others = f"[UserStats]\nsource = plays\nexport = sqlite:///nightly.cfg\n  {sqlite.url}\n"
    space.write("etc/nightly.cfg", CONFIG + others)
    space.write("etc/plays/old.tsv", ratings(1))
    outcome = night(space, 0, config="etc/nightly.cfg", workers=2)
    assert outcome.status in (1, 3)
    assert f"error: RelatedItems, {day(0)}: --source" in outcome.stderr
    assert f"error: UserStats, {day(0)}: The export to" in outcome.stderr
    assert sqlite.count("user_stats") == 30
    assert "failed" in space.alsoliked("status", "etc/out").stdout


def test_an_earlier_date_or_a_shorter_window(space):
    space.write("nightly.cfg", CONFIG)
    for number in range(3):
        deliver(space, number)
    assert night(space, 2).status == 0
    space.write("nightly.cfg", f"{CONFIG}days = 1\n")
    assert night(space, 2).status == 0
    assert f"{day(2)} is already published" in night(space, 1).error
    assert night(space, 1, accept=True, only="RelatedItems").status == 0
    assert "Did you mean RelatedItems?" in night(space, 1, only="relateditem").error
    assert "{date}" in space.attempt("RelatedItems", source="plays", days=3).error


def test_a_night_waits_for_its_input(space, monkeypatch):
    monkeypatch.setattr("workflow.nightly.POLL_SECONDS", 0.02)
    config = f"{CONFIG}ready = plays/{{date}}/_SUCCESS\n".replace("days = 5", "wait = 0.1s")
    space.write("nightly.cfg", config)
    marker = deliver(space, 0).with_name("_SUCCESS")
    outcome = night(space, 0)
    assert (outcome.status, str(marker) in outcome.error) == (3, True)
    space.write("nightly.cfg", config.replace("0.1s", "2m"))
    threading.Timer(0.3, marker.touch).start()
    assert night(space, 0).ran == STEPS


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (f"{CONFIG}min_comon = 3", "has no key 'min_comon'. Did you mean min_common?"),
        (CONFIG.replace("days", "day"), "[Nightly] has no key 'day'. Did you mean days?"),
        (f"{CONFIG}[UserStat]", "Did you mean UserStats?"),
        (f"{CONFIG}top = many", "[RelatedItems] top takes a whole number"),
        (f"{CONFIG}accept = true", "give it as --accept"),
        (f"{CONFIG}wait = 2h", "wait belongs in [Nightly]"),
        (f"{CONFIG}  top = 3", "the line after source is indented"),
        (f"{CONFIG}top = 3\ntop = 4", "line 9 repeats"),
        (f"{CONFIG}hunter2", "line 8 is not"),
        (f"export = postgresql://me:hunter2@host/db\n{CONFIG}", "line 1 comes before"),
        (f"{CONFIG}export = mysql://me:hunter2@host/db", "begins with sqlite://"),
        (f"{CONFIG}names = ${{NO_SUCH_VARIABLE}}", "not in the environment"),
        (f"{CONFIG}[RelatedItems films]\nsource = films", "Give each its own out"),
        (CONFIG.replace("out = out", ""), "needs a value for out"),
        ("[Nightly]\nout = out", "names no workflow"),
        (CONFIG.encode("utf-16"), "Save it as UTF-8"),
        (None, "--config"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_wrong_config_is_refused_before_anything_runs(space, config, message):
    if config:
        space.write("nightly.cfg", config)
    outcome = night(space, 0)
    assert (outcome.status, space.out.exists()) == (2, False)
    assert message in outcome.error
    assert "hunter2" not in outcome.stderr


def test_a_config_as_people_save_it(space, monkeypatch):
    monkeypatch.setenv("LIST_LENGTH", "1")
    config = f"{CONFIG}Max-Fall = 40%   # weekends\nTop: ${{LIST_LENGTH}}"
    space.write("nightly.cfg", config.replace("\n", " \r\n").encode("utf-8-sig"))
    deliver(space, (date.today() - day(1)).days)
    space.run("Nightly", out=None)
    assert len(space.parquet("related_items.parquet")) == 8


def test_options_in_luigi_cfg(space):
    def attempt(lines):
        config = luigi.configuration.get_config()
        config.read_string(f"[RelatedItems]\n{lines}")
        try:
            return space.attempt("RelatedItems", source="rows.tsv")
        finally:
            config.remove_section("RelatedItems")

    space.write("rows.tsv", ratings(1) + "no rating\n" * 9)
    assert "Did you mean max_rejects?" in attempt("max_reject = 5%").error
    assert "takes a whole number" in attempt("top = many").error
    assert attempt("max_rejects = 5%").status == 0


def test_the_shipped_crontab_line_in_crons_environment(space):
    folder = space.folder / "a folder"
    config = (ROOT / "deploy/cron/nightly.cfg").read_text()
    space.write(folder / "nightly.cfg", config.replace("/var/lib/alsoliked/", ""))
    program, logs = Path(sys.executable).with_name("alsoliked"), space.folder / "logs"
    space.write(folder / "nightly.env", f"ALSOLIKED='{program}'\nALSOLIKED_LOGS='{logs}'\n")
    for name in ("nightly-2020-01-01.log", "mine.log"):
        os.utime(space.write(logs / name, "old"), (0, 0))
    line = (ROOT / "deploy/cron/crontab").read_text().splitlines()[-1].split(maxsplit=6)[6]
    line = line.replace("/opt/alsoliked", f"'{ROOT}'").replace("/etc/alsoliked", f"'{folder}'")
    bare = {"HOME": str(Path.home()), "LOGNAME": "me", "PATH": "/usr/bin:/bin", "SHELL": "/bin/sh"}

    def cron():
        done = subprocess.run(
            ["/bin/sh", "-c", line], env=bare, cwd="/", input="", capture_output=True, text=True
        )
        return done.returncode, done.stdout + done.stderr

    status, mail = cron()
    assert (status, "missing input (exit status 3)" in mail) == (3, True)
    assert "error: RelatedArtists" in mail.splitlines()[1]
    for back in range(3):  # yesterday, in whichever time zone
        rows = gzip.compress(ratings(back).encode())
        space.write(folder / f"plays/{date.today() - timedelta(days=back)}/Björk.gz", rows)
    assert cron() == (0, "")
    assert (folder / "out/related_artists.tsv").stat().st_size
    assert "RelatedArtists finished" in max(logs.iterdir()).read_text()
    assert sorted(path.name for path in logs.iterdir() if path.read_text() == "old") == ["mine.log"]

/* Preloaded into the trial cluster's processes: a bind to every interface becomes a bind to
 * 127.0.0.1. Hadoop has no setting for the address of its shuffle and application master ports. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <netinet/in.h>
#include <sys/socket.h>

int bind(int socket, const struct sockaddr *address, socklen_t length) {
    int (*real_bind)(int, const struct sockaddr *, socklen_t) = dlsym(RTLD_NEXT, "bind");
    if (address->sa_family != AF_INET) return real_bind(socket, address, length);
    struct sockaddr_in narrowed = *(const struct sockaddr_in *)address;
    if (narrowed.sin_addr.s_addr == htonl(INADDR_ANY))
        narrowed.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return real_bind(socket, (const struct sockaddr *)&narrowed, sizeof narrowed);
}

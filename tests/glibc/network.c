/* Addresses, packets and control messages. The only traffic is over a socket pair. */
#define TELCMDS
#define AUTH_NAMES
#define ENCRYPT_NAMES
#include <arpa/nameser.h>
#include <arpa/telnet.h>
#include <net/ethernet.h>
#include <net/route.h>
#include <netinet/icmp6.h>
#include <netinet/if_ether.h>
#include <netinet/in.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/ip_icmp.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "check.h"

char *slc_names[] = {SLC_NAMELIST};

/* A digest of the results for each value of the lowest byte and of the highest. */
#define BYTES(f)                                                                                  \
    do {                                                                                          \
        unsigned long digest = f(0xe0000081);                                                     \
        for (unsigned low = 0, high = 0; low < 256; low++, high += 1 << 24) digest = digest * 5 + f(low) + 2 * f(high); \
        show(#f, digest);                                                                         \
    } while (0)

static void version_4(void) {
    BYTES(IN_CLASSA); BYTES(IN_CLASSB); BYTES(IN_CLASSC); BYTES(IN_CLASSD);
    BYTES(IN_MULTICAST); BYTES(IN_EXPERIMENTAL); BYTES(IN_BADCLASS);
    BYTES(ntohl); BYTES(ntohs); BYTES(htonl); BYTES(htons);
    BYTES(IPTOS_ECN); BYTES(IPTOS_DSCP); BYTES(IPTOS_CLASS); BYTES(IPTOS_TOS); BYTES(IPTOS_PREC);
    BYTES(IPOPT_COPIED); BYTES(IPOPT_CLASS); BYTES(IPOPT_NUMBER); BYTES(ICMP_INFOTYPE);
    BYTES(RT_ADDRCLASS); BYTES(RT_TOS); BYTES(RT_LOCALADDR); BYTES(ETHER_IS_VALID_LEN);
    BOTH_WAYS(3, IP_MSFILTER_SIZE(x) * GROUP_FILTER_SIZE(x));

    struct icmp message = {.icmp_ip.ip_hl = hidden(6)};
    SHOW(ICMP_ADVLEN(&message));
    struct in_addr group = {htonl(hidden(0xe0818283))};
    unsigned char station[6];
    ETHER_MAP_IP_MULTICAST(&group, station);
    for (int i = 0; i < 6; i++) SHOW(station[i]);
}

static void version_6(void) {
    static const struct in6_addr addresses[] = {
        IN6ADDR_ANY_INIT, IN6ADDR_LOOPBACK_INIT, {{{0xfe, 0x80}}}, {{{0xfe, 0xc0}}}, {{{[10] = 255, 255, 1}}}, {{{[12] = 9}}},
        {{{0xff, 1}}},    {{{0xff, 2}}},         {{{0xff, 5}}},    {{{0xff, 8}}},    {{{0xff, 14}}},
    };
    for (int i = 0; i < sizeof addresses / sizeof *addresses; i++) {
        const struct in6_addr *a = &addresses[i];
        printf("%d%d%d%d%d%d%d", IN6_IS_ADDR_UNSPECIFIED(a), IN6_IS_ADDR_LOOPBACK(a), IN6_IS_ADDR_LINKLOCAL(a),
               IN6_IS_ADDR_SITELOCAL(a), IN6_IS_ADDR_V4MAPPED(a), IN6_IS_ADDR_V4COMPAT(a), IN6_IS_ADDR_MULTICAST(a));
        printf("%d%d%d%d%d%d\n", IN6_IS_ADDR_MC_NODELOCAL(a), IN6_IS_ADDR_MC_LINKLOCAL(a), IN6_IS_ADDR_MC_SITELOCAL(a),
               IN6_IS_ADDR_MC_ORGLOCAL(a), IN6_IS_ADDR_MC_GLOBAL(a), IN6_ARE_ADDR_EQUAL(a, &in6addr_loopback));
    }
    BYTES(IP6OPT_TYPE);

    struct icmp6_filter filter;
    ICMP6_FILTER_SETPASSALL(&filter);
    BOTH_WAYS(130, ICMP6_FILTER_SETBLOCK(x, &filter), ICMP6_FILTER_WILLPASS(x, &filter) + 2 * ICMP6_FILTER_WILLPASS(1, &filter));
    ICMP6_FILTER_SETBLOCKALL(&filter);
    BOTH_WAYS(130, ICMP6_FILTER_SETPASS(x, &filter), ICMP6_FILTER_WILLBLOCK(x, &filter) + 2 * ICMP6_FILTER_WILLBLOCK(1, &filter));
}

static void names(void) {
    unsigned char packet[8], *writer = packet;
    const unsigned char *reader = packet;
    unsigned half, full;
    NS_PUT16(hidden(0x8182), writer);
    NS_PUT32(hidden(0x83848586), writer);
    NS_GET32(full, reader);
    NS_GET16(half, reader);
    SHOW(full); SHOW(half); SHOW(reader - writer);

    ns_msg message = {._msg = packet, ._eom = writer, ._id = hidden(7), ._counts = {1, 2, 3, 4}};
    SHOW(ns_msg_id(message)); SHOW(ns_msg_size(message)); SHOW(ns_msg_count(message, ns_s_ns));
    SHOW(ns_msg_end(message) - ns_msg_base(message));
    ns_rr record = {"", ns_t_mx, ns_c_in, hidden(60), 6, packet};
    puts(ns_rr_name(record));
    SHOW(ns_rr_type(record)); SHOW(ns_rr_class(record)); SHOW(ns_rr_ttl(record));
    SHOW(ns_rr_rdata(record)[ns_rr_rdlen(record) - 1]);

    for (int code = 0; code < 256; code++) {
        if (TELCMD_OK(code)) puts(TELCMD(code));
        if (SLC_NAME_OK(code)) puts(SLC_NAME(code));
        if (AUTHTYPE_NAME_OK(code)) puts(AUTHTYPE_NAME(code));
        if (ENCRYPT_NAME_OK(code)) puts(ENCRYPT_NAME(code));
        if (ENCTYPE_NAME_OK(code)) puts(ENCTYPE_NAME(code));
    }
}

static void control_messages(void) {
    int pair[2];
    union {
        struct cmsghdr aligned;
        char bytes[2 * CMSG_SPACE(sizeof(int))];
    } control = {.bytes = {}};
    struct msghdr message = {.msg_iov = &(struct iovec){(char[]){'x'}, 1}, .msg_iovlen = 1};
    message.msg_control = &control;
    message.msg_controllen = sizeof control;
    SHOW(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair));

    for (struct cmsghdr *header = CMSG_FIRSTHDR(&message); header; header = CMSG_NXTHDR(&message, header)) {
        *header = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(header), &pair[0], sizeof(int));
    }
    SHOW(sendmsg(pair[0], &message, 0));
    SHOW(recvmsg(pair[1], &message, 0));
    for (struct cmsghdr *header = CMSG_FIRSTHDR(&message); header; header = CMSG_NXTHDR(&message, header)) {
        SHOW(header->cmsg_len);
    }
    BOTH_WAYS(13, CMSG_ALIGN(x));
    SHOW(SUN_LEN(&((struct sockaddr_un){AF_UNIX, "name"})));
}

int main(void) {
    version_4();
    version_6();
    names();
    control_messages();
}

//! curl's options up to 8.22: which take a value, and which change the request.

use std::collections::BTreeMap;
use std::sync::LazyLock;

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    /// `Settings` follows it.
    Modelled,
    /// It changes the request in a way that the command does not show.
    Hidden,
    /// It concerns the connection, the output or another protocol.
    None,
}

/// Each option is its long name, then `=` if it takes a value, then `/` and its letter if it has one.
const OPTIONS: [(Effect, &str); 3] = [
    (
        Effect::Modelled,
        "basic compressed cookie=/b data=/d data-ascii= data-binary= data-raw= data-urlencode= form=/F
         form-string= get/G globoff/g head/I header=/H json= oauth2-bearer= path-as-is proto-default=
         range=/r referer=/e request=/X request-target= upload-file=/T url= url-query= user=/u
         user-agent=/A",
    ),
    (
        Effect::Hidden,
        "alt-svc= anyauth aws-sigv4= config=/K continue-at=/C crlf digest etag-compare= help=/h hsts=
         httpsig-algo= httpsig-headers= httpsig-key= httpsig-keyid= ipfs-gateway= manual/M negotiate
         netrc/n netrc-file= netrc-optional next/: ntlm ntlm-wb time-cond=/z tr-encoding variable=
         version/V",
    ),
    (
        Effect::None,
        "abstract-unix-socket= alpn append/a buffer/N ca-native cacert= capath= cert=/E
         cert-status cert-type= ciphers= clobber compressed-ssh connect-timeout= connect-to=
         cookie-jar=/c create-dirs create-file-mode= crlfile= curves= delegation= disable/q
         disable-eprt disable-epsv disallow-username-in-url dns-interface= dns-ipv4-addr=
         dns-ipv6-addr= dns-servers= doh-cert-status doh-insecure doh-url= dump-ca-embed
         dump-header=/D ech= egd-file= engine= eprt epsv etag-save= expect100-timeout= fail/f
         fail-early fail-with-body false-start follow form-escape ftp-account=
         ftp-alternative-to-user= ftp-create-dirs ftp-method= ftp-pasv ftp-port=/P ftp-pret
         ftp-skip-pasv-ip ftp-ssl ftp-ssl-ccc ftp-ssl-ccc-mode= ftp-ssl-control ftp-ssl-reqd
         happy-eyeballs-timeout-ms= haproxy-clientip= haproxy-protocol hostpubmd5= hostpubsha256=
         http0.9 http1.0/0 http1.1 http2 http2-prior-knowledge http3 http3-only
         ignore-content-length include/i insecure/k interface= ip-tos= ipv4/4 ipv6/6
         junk-session-cookies/j keepalive keepalive-cnt= keepalive-time= key= key-type= knownhosts=
         krb= krb4= libcurl= limit-rate= list-only/l local-port= location/L location-trusted
         login-options= mail-auth= mail-from= mail-rcpt= mail-rcpt-allowfails max-filesize=
         max-redirs= max-time=/m metalink mptcp noproxy= npn out-null output=/o output-dir=
         parallel/Z parallel-immediate parallel-max= parallel-max-host= pass= pinnedpubkey= post301
         post302 post303 preproxy= progress-bar/# progress-meter proto= proto-redir= proxy=/x
         proxy-anyauth proxy-basic proxy-ca-native proxy-cacert= proxy-capath= proxy-cert=
         proxy-cert-type= proxy-ciphers= proxy-crlfile= proxy-digest proxy-header= proxy-http2
         proxy-http3 proxy-insecure proxy-key= proxy-key-type= proxy-negotiate proxy-ntlm
         proxy-pass= proxy-pinnedpubkey= proxy-service-name= proxy-ssl-allow-beast
         proxy-ssl-auto-client-cert proxy-tls13-ciphers= proxy-tlsauthtype= proxy-tlspassword=
         proxy-tlsuser= proxy-tlsv1 proxy-user=/U proxy1.0= proxytunnel/p pubkey= quote=/Q
         random-file= rate= raw remote-header-name/J remote-name/O remote-name-all remote-time/R
         remove-on-error resolve= retry= retry-all-errors retry-connrefused retry-delay=
         retry-max-time= sasl-authzid= sasl-ir service-name= sessionid show-error/S show-headers
         sigalgs= silent/s skip-existing socks4= socks4a= socks5= socks5-basic socks5-gssapi
         socks5-gssapi-nec socks5-gssapi-service= socks5-hostname= speed-limit=/Y speed-time=/y ssl
         ssl-allow-beast ssl-auto-client-cert ssl-no-revoke ssl-reqd ssl-revoke-best-effort
         ssl-sessions= sslv2/2 sslv3/3 stderr= styled-output suppress-connect-headers tcp-fastopen
         tcp-nodelay telnet-option=/t tftp-blksize= tftp-no-options tls-earlydata tls-max=
         tls13-ciphers= tlsauthtype= tlspassword= tlsuser= tlsv1/1 tlsv1.0 tlsv1.1 tlsv1.2 tlsv1.3
         trace= trace-ascii= trace-config= trace-ids trace-time unix-socket= upload-flags=
         use-ascii/B verbose/v vlan-priority= write-out=/w xattr",
    ),
];

#[derive(Clone, Copy)]
struct Known {
    name: &'static str,
    letter: Option<char>,
    takes_value: bool,
    effect: Effect,
}

static BY_NAME: LazyLock<BTreeMap<&str, Known>> = LazyLock::new(|| {
    let known = |effect, spelled: &'static str| {
        let (long, letter) = spelled.split_once('/').unwrap_or((spelled, ""));
        let name = long.trim_end_matches('=');
        (name, Known { name, letter: letter.chars().next(), takes_value: name != long, effect })
    };
    let all = |(effect, names): (_, &'static str)| {
        names.split_whitespace().map(move |it| known(effect, it))
    };
    OPTIONS.into_iter().flat_map(all).collect()
});

/// A modelled option, by its long name. A word that is no option is a `url`.
pub(super) struct Given<'a> {
    pub name: &'static str,
    /// Empty for a switch.
    pub value: &'a str,
    /// False for a switch that is given as `--no-NAME`.
    pub is_on: bool,
}

/// The options among the words after `curl` that shape the request, in order.
pub(super) fn parse(words: &[String]) -> Result<Vec<Given<'_>>, String> {
    let url = |value| Given { name: "url", value, is_on: true };
    let (mut words, mut all) = (words.iter().map(String::as_str), Vec::new());
    while let Some(word) = words.next() {
        let options = match word.strip_prefix('-') {
            Some("-") => break,
            Some(long) if long.starts_with('-') => vec![long_option(&long[1..])?],
            Some(letters) => short_options(letters)?,
            None => {
                all.push(url(word));
                continue;
            }
        };
        for Spelled { known: Known { name, takes_value, effect, .. }, attached, is_on } in options {
            if effect == Effect::Hidden && is_on {
                return Err(format!(
                    "`--{name}` changes the request in a way that the command does not show; give the output of `curl -v`"
                ));
            }
            let value = if takes_value { attached.or_else(|| words.next()) } else { Some("") };
            let value = value.ok_or_else(|| format!("curl's `--{name}` lacks its value"))?;
            all.extend((effect == Effect::Modelled).then_some(Given { name, value, is_on }));
        }
    }
    all.extend(words.map(url));
    Ok(all)
}

struct Spelled<'a> {
    known: Known,
    /// A value within the same word.
    attached: Option<&'a str>,
    is_on: bool,
}

fn long_option(word: &str) -> Result<Spelled<'_>, String> {
    let (name, attached) = word.split_once('=').map_or((word, None), |(name, it)| (name, Some(it)));
    let bare = name.strip_prefix("no-").unwrap_or(name);
    // Older versions take any start of a name that fits no other.
    let abbreviated = || {
        let mut fitting = BY_NAME.values().filter(|known| known.name.starts_with(bare));
        fitting.next().filter(|_| fitting.next().is_none())
    };
    let (known, is_on) = (BY_NAME.get(bare).or_else(abbreviated), bare == name);
    let known = known.filter(|known| if known.takes_value { is_on } else { attached.is_none() });
    Ok(Spelled { known: *known.ok_or_else(|| unknown(&format!("--{name}")))?, attached, is_on })
}

/// A letter may follow others, and run into its value: `-sXPUT`.
fn short_options(letters: &str) -> Result<Vec<Spelled<'_>>, String> {
    let mut all = Vec::new();
    for (at, letter) in letters.char_indices() {
        let known = BY_NAME.values().find(|known| known.letter == Some(letter));
        let known = *known.ok_or_else(|| unknown(&format!("-{letter}")))?;
        let attached = Some(&letters[at + 1..]).filter(|value| !value.is_empty());
        all.push(Spelled { known, attached, is_on: true });
        if known.takes_value {
            break;
        }
    }
    Ok(all)
}

fn unknown(option: &str) -> String {
    format!(
        "sigdiff does not know what curl's `{option}` does; leave it out, or give the output of `curl -v`"
    )
}

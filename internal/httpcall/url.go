package httpcall

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// Underscores are not valid in host names, but service discovery uses them.
var hostNames = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))

// ParseURL reads an absolute http or https URL. Its errors do not repeat the text, which may hold a secret.
func ParseURL(text string) (*url.URL, error) {
	parsed, err := url.Parse(strings.TrimSpace(text))
	switch {
	case err != nil:
		return nil, errors.New("it is not a valid URL; look for a stray space, a bad % escape or a bad port")
	case defaultPorts[parsed.Scheme] == "":
		return nil, errors.New("it must start with https:// or http://")
	case parsed.User != nil:
		return nil, errors.New("it must not hold a user name or password. Send them in a secret header")
	}
	name, err := ParseHostName(parsed.Hostname())
	if err != nil {
		return nil, err
	}
	port := defaultPorts[parsed.Scheme]
	if parsed.Port() != "" {
		if port, err = ParsePort(parsed.Port()); err != nil {
			return nil, err
		}
	}
	parsed.Host = strings.TrimSuffix(net.JoinHostPort(name, port), ":"+defaultPorts[parsed.Scheme])
	escapeOnce(parsed)
	parsed.Fragment, parsed.RawFragment = "", ""
	return parsed, nil
}

// ResolveURL reads a reference, such as a Location header, as ParseURL does. It may be relative to the base.
func ResolveURL(base *url.URL, reference string) (*url.URL, error) {
	parsed, err := url.Parse(strings.TrimSpace(reference))
	if err != nil {
		return nil, errors.New("it is not a valid URL")
	}
	escapeOnce(parsed)
	return ParseURL(base.ResolveReference(parsed).String())
}

// escapeOrUnsafe matches an escape, or else a character that a path or a query cannot hold.
var escapeOrUnsafe = regexp.MustCompile(`%[[:xdigit:]]{2}|[^\w.~!$&'()*+,;=:@/?\[\]-]`)

// escapeOnce escapes what needs it, and keeps the escapes that are there. Left alone, net/url sends a query as it is,
// and on one space in a path it encodes the decoded path afresh, which turns %2F into a slash.
func escapeOnce(target *url.URL) {
	for _, part := range []*string{&target.RawPath, &target.RawQuery} {
		*part = escapeOrUnsafe.ReplaceAllStringFunc(*part, func(found string) string {
			if len(found) > 1 && found[0] == '%' {
				return found
			}
			return url.PathEscape(found)
		})
	}
}

// ParseHostName returns a DNS name in lower-case ASCII, or an IP address.
func ParseHostName(text string) (string, error) {
	if address, err := netip.ParseAddr(text); err == nil && address.Zone() == "" {
		return address.String(), nil
	}
	if text == "" {
		return "", errors.New("it has no host name")
	}
	name, err := hostNames.ToASCII(text)
	if err == nil {
		name, err = hostNames.ToASCII(name) // Bytes that are not UTF-8 encode to a name that only this pass refuses.
	}
	if err != nil || name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "" ||
		strings.Contains("."+name, "..") {
		return "", errors.New("its host name may hold only letters, digits, hyphens and single dots")
	}
	return name, nil
}

// ParsePort returns a port number without leading zeros.
func ParsePort(text string) (string, error) {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil || port == 0 {
		return "", errors.New("its port must be a number from 1 to 65535")
	}
	return strconv.FormatUint(port, 10), nil
}

// Origin is the scheme, host and port, in a form that can be compared and printed.
func Origin(target *url.URL) string {
	return target.Scheme + "://" + strings.TrimSuffix(strings.ToLower(target.Host), ":"+defaultPorts[target.Scheme])
}

// Confidential says whether a secret can travel to the URL unread: over TLS, or to this machine.
func Confidential(target *url.URL) bool {
	address, err := netip.ParseAddr(target.Hostname())
	return target.Scheme == "https" || target.Hostname() == "localhost" || (err == nil && address.IsLoopback())
}

// RequireConfidential is the error for sending a credential that we obtained to a URL that is not Confidential.
func RequireConfidential(target *url.URL) error {
	if Confidential(target) {
		return nil
	}
	return fmt.Errorf("credentials are not sent to %s over plain HTTP; use https://", target.Host)
}

// WithoutQuery is a URL for printing, since its query may hold a signature. It is empty for nil.
func WithoutQuery(target *url.URL) string {
	if target == nil {
		return ""
	}
	return Origin(target) + target.EscapedPath()
}

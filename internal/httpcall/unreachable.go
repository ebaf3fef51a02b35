package httpcall

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"syscall"

	"terraform-provider-readiness/internal/message"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

const refusedOnWindows = syscall.Errno(10061) // WSAECONNREFUSED

func isTimeout(err error) bool {
	netErr, isNet := errors.AsType[net.Error](err)
	return errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) || (isNet && netErr.Timeout())
}

func certificateHint(err error) message.Text {
	if invalid, is := errors.AsType[x509.CertificateInvalidError](err); is && invalid.Reason == x509.Expired {
		return "The certificate is not valid at this time. Check its dates, and this machine's clock."
	}
	if _, is := errors.AsType[x509.HostnameError](err); is {
		return "The certificate is for another name. Check the host, and what its name resolves to from here."
	}
	return "If a private CA or an inspecting proxy signs the certificate, set ${provider.ca_file}."
}

// Unreachable observes a failure to get any reply.
func Unreachable(err error) wait.Observation {
	if errors.Is(err, errQueued) {
		return observe.Queued("Requests and large replies take turns, to bound memory. " +
			"Lower -parallelism, raise ${polling.attempt_timeout}, or ask for a smaller reply.")
	}
	if errors.Is(err, errCrowded) {
		return observe.Queued("The host gets ten requests at a time, and answers them slowly or not at all. " +
			"Check the host, firewalls and routes, lower -parallelism, or raise ${polling.attempt_timeout}.")
	}
	if errors.Is(err, errPaced) {
		return observe.Queued("The host is throttling, so the gates that ask it take turns. " +
			"Lower -parallelism, or raise the timeout.")
	}
	if refusal, refused := errors.AsType[*proxyError](err); refused {
		return refusal.observe()
	}
	seen := wait.Observation{Detail: err.Error(), Evidence: wait.Evidence{Text: err.Error()}}
	dnsErr, isDNS := errors.AsType[*net.DNSError](err)
	opErr, isOp := errors.AsType[*net.OpError](err)
	certErr, isCert := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)

	switch {
	case isOp && opErr.Op == "proxyconnect":
		seen.State, seen.Hint = "proxy unreachable", "Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY."
	case isDNS:
		seen.State, seen.Detail = "DNS: "+dnsErr.Err, dnsErr.Name
		seen.Hint = message.Format("The name %s does not resolve from here. Check its spelling; "+
			"if it is private, check that its DNS zone is linked to this network.", dnsErr.Name)
		if !dnsErr.IsNotFound {
			seen.State, seen.Detail = "DNS: look-up failed", dnsErr.Name+": "+dnsErr.Err
			seen.Hint = "The name server gave no answer for the name. Check this machine's resolver, and any forwarder behind it."
		}
	case isTimeout(err):
		seen.State, seen.Detail, seen.TimedOut = "no reply in time", "", true
		seen.Hint = "No whole reply came in time. Check firewalls and routes, or raise ${polling.attempt_timeout}."
	case isCert:
		seen.State, seen.Detail = "TLS certificate not accepted", certErr.Err.Error()
		seen.Doubt(observe.DefaultGrace, certificateHint(certErr.Err))
	case notTLS, IsAlert(err):
		seen.State = "TLS handshake failed"
		seen.Doubt(observe.DefaultGrace, "Check that the port speaks TLS, and whether it wants a client certificate.")
	case errors.Is(err, errTooLarge):
		seen.State, seen.Permanent = "reply too large", true
		seen.Doubt(observe.DefaultGrace, "Point the gate at an address with a smaller reply.")
	case errors.Is(err, syscall.ECONNREFUSED), errors.Is(err, refusedOnWindows):
		seen.State, seen.Hint = "connection refused",
			"Nothing listens at that address yet, or a firewall rejects the connection. Check the host and the port."
	case errors.Is(err, syscall.ECONNRESET), errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		seen.State = "connection closed early"
	default:
		seen.State = "network error"
	}
	return seen
}

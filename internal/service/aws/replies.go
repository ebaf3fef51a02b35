package aws

import (
	"context"
	"errors"
	"net"
	"net/http"
	"regexp"
	"time"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/smithy-go"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/observe"
	"terraform-provider-readiness/wait"
)

var (
	throttledCode = regexp.MustCompile(`RequestLimitExceeded|Throttl`)
	deniedCode    = regexp.MustCompile(`UnauthorizedOperation|AccessDenied`)
	missingCode   = regexp.MustCompile(`\.NotFound$|\.Malformed$`)
)

const notFoundHint = "Check the ids, the region and the account. A mistyped id would look drained at once."

// judge reads an error of the SDK. It is never ready.
func judge(err error) wait.Observation {
	if unusable, isUnusable := errors.AsType[unusableError](err); isUnusable {
		return unusable.seen
	}
	response, answered := errors.AsType[*awshttp.ResponseError](err)
	if !answered || response.HTTPStatusCode() == 0 {
		if _, isNetwork := errors.AsType[*net.OpError](err); isNetwork || errors.Is(err, context.DeadlineExceeded) ||
			errors.Is(err, context.Canceled) {
			return httpcall.Unreachable(err)
		}
		return wait.Observation{Verdict: wait.Doubtful, Grace: time.Minute, State: "no usable credentials",
			Detail:   err.Error(),
			Evidence: wait.Evidence{Text: err.Error()},
			Hint:     "Set ${provider.aws}, AWS_PROFILE, or the AWS key variables."}
	}

	code, message := "", response.Err.Error()
	if refusal, isAPIError := errors.AsType[smithy.APIError](err); isAPIError {
		code, message = refusal.ErrorCode(), refusal.ErrorMessage()
	}
	status := response.HTTPStatusCode()
	seen := httpcall.Reply{Status: status, Header: response.Response.Header}.Observe(code, message)
	switch {
	case throttledCode.MatchString(code):
		seen.Throttled = true
	case status >= http.StatusInternalServerError, status == http.StatusTooManyRequests:
	case deniedCode.MatchString(code):
		seen.Doubt(5*time.Minute,
			"The caller's policy, an organization's or endpoint's policy, or a role's trust policy denies this. "+
				"The gate needs ec2:DescribeInstances, ec2:DescribeSubnets or "+
				"ec2:DescribeVpcs, and ec2:DescribeNetworkInterfaces or ec2:TerminateInstances if it uses them.")
	case missingCode.MatchString(code):
		seen.Doubt(time.Minute, notFoundHint)
	default:
		seen.Doubt(observe.DefaultGrace,
			"AWS refused the request. Check that the credentials are current and that the region is enabled.")
	}
	return seen
}

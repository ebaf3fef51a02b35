package httpcall_test

import (
	"testing"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/testenv"
)

func TestAURLIsEscapedOnce(t *testing.T) {
	const origin = "https://ci.example.test"
	for given, want := range map[string]string{
		"/job/feature%2Fx/My Job":       "/job/feature%2Fx/My%20Job",
		"/a%2fb/é/%C3%A9":               "/a%2fb/%C3%A9/%C3%A9",
		"/a%3Bb;c/{x}|^/100%25":         "/a%3Bb;c/%7Bx%7D%7C%5E/100%25",
		"/a(1)/b:c@d/[0]/$x y":          "/a(1)/b:c@d/[0]/$x%20y",
		"/a%252Fb c":                    "/a%252Fb%20c",
		`/?f=name eq "é"&sig=a%2Bb+c/=`: "/?f=name%20eq%20%22%C3%A9%22&sig=a%2Bb+c/=",
		"/?like=50%&b=%zz&c[]=<1>#part": "/?like=50%25&b=%25zz&c[]=%3C1%3E",
	} {
		testenv.Equal(t, parseURL(t, origin+given).RequestURI(), want)
		testenv.Equal(t, parseURL(t, origin+want).RequestURI(), want)
		redirected, err := httpcall.ResolveURL(parseURL(t, origin+"/start"), given)
		testenv.NoError(t, err)
		testenv.Equal(t, redirected.String(), origin+want)
	}
}

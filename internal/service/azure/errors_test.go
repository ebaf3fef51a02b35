package azure_test

import (
	"fmt"
	"net/http"
	"testing"

	"terraform-provider-readiness/internal/httpcall"
	"terraform-provider-readiness/internal/service/azure"
	"terraform-provider-readiness/internal/testenv"
)

func TestErrorsAreReadInEveryShape(t *testing.T) {
	for body, want := range map[string]string{
		`{"error":{"code":"A","message":"m"}}`:                                       "[A] m",
		`{"Error":{"Code":"A","Message":"m"}}`:                                       "[A] m",
		`{"error":{"code":"A","innererror":{"code":"B","innerError":{"code":"C"}}}}`: "[A B C] ",
		`{"code":"A","message":"m"}`:                                                 "[A] m",
		`{"properties":{"error":{"code":"A"}}}`:                                      "[A] ",
		`{"odata.error":{"code":"A","message":{"lang":"en","value":"m"}}}`:           "[A] m",
		`{"error":"m"}`:                         "[Header] m",
		`{"error":{"code":7,"details":"none"}}`: "[7] ",
		`<?xml version="1.0" encoding="utf-8"?><Error><Code>A</Code><Message>m</Message></Error>`: "[A] m",
		``: "[Header] ",
	} {
		found := azure.ReadError(httpcall.Reply{Status: 403, Header: http.Header{"X-Ms-Error-Code": {"Header"}},
			Body: []byte(body)})
		testenv.Equal(t, fmt.Sprint(found.Codes(), " ", found.Message), want)
	}
}

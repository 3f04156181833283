package describe

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestFailureInTheBodyOfA200IsShown(t *testing.T) {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"error":{"message":"No credits for key-for-the-test"}}`)
	}))
	defer api.Close()
	_, err := Client{BaseURL: api.URL, Key: "key-for-the-test"}.complete(t.Context(), "{}")
	if err == nil || !strings.Contains(err.Error(), "No credits for [redacted]") {
		t.Error(err)
	}
}

package sandbox

import "testing"

func TestRulesHaveOneSpelling(t *testing.T) {
	for text, want := range map[string]Rule{
		"net":                    {Kind: Net},
		"net:443":                {Kind: Net, Port: 443},
		"net:Example.COM.":       {Kind: Net, Host: "example.com"},
		"net:*.example.com:8080": {Kind: Net, Host: "*.example.com", Port: 8080},
		"net:10.0.0.5:5432":      {Kind: Net, Host: "10.0.0.5", Port: 5432},
		"net:::1":                {Kind: Net, Host: "::1"},
		"net:[0:0::1]":           {Kind: Net, Host: "::1"},
		"net:[::1]:80":           {Kind: Net, Host: "::1", Port: 80},
		"net:[::ffff:10.0.0.5]":  {Kind: Net, Host: "10.0.0.5"},
		"deny:a:b":               {Kind: Deny, Path: "a:b"},
		"unix:/run/s":            {Kind: Socket, Path: "/run/s"},
	} {
		if got, err := ParseRule(text); got != want || err != nil {
			t.Errorf("%s: %#v, %v", text, got, err)
		}
	}
}

func TestMalformedRulesAreRefused(t *testing.T) {
	for _, text := range []string{
		"", "ro", "deny:", "unix:", "off:x", "RO:/a", "tcp:80",
		"net:", "net:0", "net:65536", "net::80", "net:a:", "net:a:0", "net:a:http", "net:a:+80",
		"net:*", "net:*.", "net:*example.com", "net:a.*.com", "net:a..com", "net:a b", "net:user@a",
		"net:https://example.com", "net:example.com/path", "net:10.0.0.0/8", "net:127.1", "net:010.0.0.1", "net:fe80::1%eth0",
	} {
		if rule, err := ParseRule(text); err == nil {
			t.Errorf("%q became %#v", text, rule)
		}
	}
}

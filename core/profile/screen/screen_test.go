package screen

import (
	"strings"
	"testing"
)

const canary = "hunter2"

func TestLinesDropCredentialsAndKeepTheRest(t *testing.T) {
	for _, secret := range []string{
		"//example.com/:_authToken=hunter2", "_auth = hunter2", `_password="hunter2"`, "; _authToken=hunter2",
		"index-url = https://me:hunter2@example.com/", "url = https://hunter2@example.com",
		"extra =\n  https://a.example\n  http://me:p@hunter2@b.example", "url = ssh://me:hunter2@example.com",
		"url = https://example.com/simple?token=hunter2", "url = https://example.com/0123456789abcdef012345678hunter2/",
		"aws_session_token=hunter2", "oauth_token: hunter2", "password: |\n  hunter2", "password:\n  hunter2",
		"token = \"\"\"\nhunter2\n\"\"\"", `"apiKey": "hunter2",`, `\setenv PGPASSWORD hunter2`, "--oauth2-bearer hunter2",
		"-ume:hunter2", "# -u me:hunter2", "command = login --password=hunter2", "any = ghp_hunter2",
		"dsn = postgresql://me:hunter2@db/name", "token = hunter2\r", "pass hunter2",
		"proxy = me:hunter2/2@example.com", "proxy = http://me:1hunter2/2@example.com:8080", "password=$ecrethunter2",
		"token = cli2mcp-secret-A hunter2", "url = https://cli2mcp-secret-A@a.example https://me:hunter2@b.example",
	} {
		got := Screen{SecretKeys: []string{"-u"}}.Lines("first = 1\n" + secret + "\nlast = 2\n")
		if strings.Contains(got, canary) || !strings.HasPrefix(got, "first = 1\n") || !strings.HasSuffix(got, "last = 2\n") {
			t.Errorf("%q became %q", secret, got)
		}
	}
}

func TestABlockGoesWhole(t *testing.T) {
	const other = "other {\n  a = 1\n}\n"
	if got := (Screen{}).Lines("credentials \"a\" {\n  any = \"b\"\n}\n" + other); got != other {
		t.Errorf("got %q", got)
	}
}

func TestHarmlessLinesAreUnchanged(t *testing.T) {
	const settings = `# The token comes from the environment.
//example.com/:_authToken=${NPM_TOKEN}
//example.org/:_authToken=cli2mcp-secret-NPM_TOKEN
    oauth_token: cli2mcp-secret-GH_TOKEN
index-url = https://me:cli2mcp-secret-PIP_TOKEN@example.com/simple
header = "Authorization: Bearer cli2mcp-secret-TOKEN"
always-auth=true
password=$GH_TOKEN
mirror=https://example.com:8080/@scope/
init-author-name=Ada
email = ada@example.com
registry=https://example.com/@scope/
remote = ssh://git@example.com/a
credential_process = /usr/bin/helper
.headers on
.header ON
\set COMP_KEYWORD_CASE upper
[registries.mine]
credential-provider = "cargo:token"
`
	if got := (Screen{}).Lines(settings); got != settings {
		t.Errorf("got:\n%s", got)
	}
}

func TestGitConfig(t *testing.T) {
	const harmless = `[user]
	name = Ada # at work
	signingKey = 0123456789ABCDEF0123456789ABCDEF01234567
[credential "https://example.com"]
	helper = !/usr/bin/gh auth git-credential
[credential]
	helper = store
[url "git@example.com:"]
	insteadOf = https://example.com/
[alias]
	key = log
	lg = log --pretty=format:'%h %an'
`
	if got := (Screen{}).GitConfig(harmless); got != harmless {
		t.Errorf("got:\n%s", got)
	}
	for _, secret := range []string{
		"[http]\nextraHeader = Job: hunter2", "[url \"https://hunter2@example.com\"]\ninsteadOf = a:",
		"[sendemail]\nsmtpPass = hunter2", "[github] token = hun\\\nter2", "[http]\nproxy = http://me:hunter2@proxy",
		"[http]\nproxy = me:hunter2@proxy:8080", "# token = hunter2",
		"[credential]\nhelper = \"!f() { echo password=hunter2; }; f\"", "[broken\ntoken = hunter2",
	} {
		got := Screen{}.GitConfig(harmless + secret + "\n")
		if strings.Contains(got, "ter2") || !strings.Contains(got, "Ada") {
			t.Errorf("%q became:\n%s", secret, got)
		}
	}
}

func TestXML(t *testing.T) {
	const harmless = "<!-- Each password is in a variable. -->\n<s><id>a</id><password>${env.MINE}</password></s>"
	if got := (Screen{}).XML(harmless, false); got != harmless {
		t.Errorf("got %s", got)
	}
	for _, secret := range []string{
		"<password>\nhunter2\n</password>", "<passphrase><![CDATA[hunter2]]></passphrase>",
		"<gpg.passphrase>hunter2</gpg.passphrase>", "<url>https://me:hunter2@example.com</url>",
		"<httpHeaders><p><value>hunter2</value></p></httpHeaders>", "<!-- <password>hunter2</password> -->",
		"<argLine>-Ddb.password=hunter2</argLine>",
	} {
		got := Screen{}.XML(secret+harmless, false)
		if strings.Contains(got, canary) || !strings.Contains(got, "<id>a</id>") {
			t.Errorf("%q became %q", secret, got)
		}
	}
}

func FuzzLinesNeverKeepAToken(f *testing.F) {
	f.Add("a = '''\n", "b\n")
	f.Fuzz(func(t *testing.T, before, after string) {
		got := Screen{}.Lines(before + "\ntoken = " + canary + "\n" + after)
		if strings.Count(got, "token = "+canary+"\n") > 0 {
			t.Errorf("got %q", got)
		}
	})
}

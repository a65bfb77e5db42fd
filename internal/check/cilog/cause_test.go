package cilog_test

import "testing"

const shutdown = "The runner has received a shutdown signal. This can happen when the runner service is stopped."

func TestAnOutageIsQuoted(t *testing.T) {
	for _, line := range []string{
		"npm error code E503",
		"npm ERR! code ECONNRESET",
		"main.go:4:2: lib.example/a@v1.0.0: reading https://proxy.example/lib.example/a/@v/v1.0.0.zip: 502 Bad Gateway",
		`go: lib.example/a@v1.0.0: Get "https://proxy.example/a.mod": net/http: TLS handshake timeout`,
		"ERROR: HTTP error 503 while getting https://files.example/a.whl",
		"curl: (56) Recv failure: Connection reset by peer",
		"fatal: unable to access 'https://git.example/a/': The requested URL returned error: 500",
		"E: Failed to fetch http://mirror.example/a.deb  Temporary failure resolving 'mirror.example'",
		"Error response from daemon: received unexpected HTTP status: 503 Service Unavailable",
		"cp: error writing 'dist/app': No space left on device",
	} {
		got := digest(t, 2000, script("make", line+"\nmake: *** Error 1\n"+exit1),
			action("actions/upload-artifact@v4", "##[error]No files were found\n"))
		if got.Infrastructure != line {
			t.Errorf("got %q, want %q", got.Infrastructure, line)
		}
	}
}

func TestBlame(t *testing.T) {
	const (
		download = "Response status code does not indicate success: 503 (Service Unavailable)."
		reset    = "curl: (56) Recv failure: Connection reset by peer\n"
		red      = "--- FAIL: TestSave (0.00s)\n    save_test.go:9: write a: no space left on device\nFAIL\n" +
			"FAIL\tcart\t0.1s\n"
	)
	for _, c := range []struct{ name, log, want string }{
		{
			"the runner shuts down", script("go test ./...",
				"ok  \tcart\t0.1s\n##[error]"+shutdown+"\n##[error]The operation was canceled.\n"), shutdown,
		},
		{
			"an action cannot be downloaded", "Download action repository 'actions/checkout@v4'\n##[error]" + download + "\n",
			download,
		},
		{"a test failed before the shutdown", script("go test ./...", red+"##[error]"+shutdown+"\n"), ""},
		{"a failing test's words", script("go test ./...", red+exit1), ""},
		{"an unknown runner's failing test", script("rspec", reset+"12 examples, 1 failure\n"+exit1), ""},
		{
			"a passing test's words", script("make cover",
				reset+"--- PASS: TestRetry (0.00s)\nok  \tcart\t0.1s\ncoverage is too low\n"+exit1), "",
		},
		{"a passing step's words", script("make fetch", reset) + script("make lint", exit1), ""},
		{"a download that was tried again", script("make", reset+noise(2000)+exit1), ""},
		{
			"a compiler's quotation", script("go build",
				"./a.go:3:9: cannot use \"write: no space left on device\" as int\n"+exit1), "",
		},
		{"the job's own server", script("curl -f http://localhost:8080/", reset+exit1), ""},
		{"a package that does not exist", script("npm ci", "npm error code E404\n"+exit1), ""},
		{"an outage after another failure", script("make lint", exit1) + script("make upload", reset+exit1), ""},
		{"a step that hangs", script("make", "##[error]The action 'make' has timed out after 5 minutes.\n"), ""},
		{"no failure", script("make", reset), ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := digest(t, 2000, c.log).Infrastructure; got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

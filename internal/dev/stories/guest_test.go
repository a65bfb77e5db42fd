package stories

import (
	"errors"
	"html"
	"io"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
)

// guest is a person whose browser runs no script.
type guest struct {
	w      *world
	site   string
	client *http.Client
	header http.Header // added to each request
}

type webPage struct {
	status int
	header http.Header
	at     *url.URL
	source string
}

func (w *world) newGuest(site string) *guest {
	return &guest{w: w, site: site, client: &http.Client{Jar: must(cookiejar.New(nil))}, header: http.Header{}}
}

// signedIn is the maintainer, at the dashboard.
func (w *world) signedIn() *guest {
	w.Helper()
	w.hub.SetCallbackURL(w.colony.URL + "/sign-in/finish")
	g := w.newGuest(w.colony.URL)
	g.get(g.get("/sign-in", http.StatusOK).at.String()+"&login="+maintainer, http.StatusOK, "Sign out")
	return g
}

func (g *guest) get(address string, status int, texts ...string) webPage {
	g.w.Helper()
	return g.send(http.MethodGet, address, nil, status, texts)
}

func (g *guest) post(address string, form url.Values, status int, texts ...string) webPage {
	g.w.Helper()
	return g.send(http.MethodPost, address, form, status, texts)
}

func (g *guest) send(method, address string, form url.Values, status int, texts []string) webPage {
	g.w.Helper()
	if strings.HasPrefix(address, "/") {
		address = g.site + address
	}
	request := must(http.NewRequest(method, address, strings.NewReader(form.Encode())))
	request.Header = g.header.Clone()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := g.client.Do(request)
	if err != nil {
		g.w.Fatal(err)
	}
	defer response.Body.Close()
	page := webPage{response.StatusCode, response.Header, response.Request.URL, string(must(io.ReadAll(response.Body)))}
	if page.status != status {
		g.w.Fatalf("%s %s: status %d, want %d:\n%s", method, address, page.status, status, page.text())
	}
	g.w.expectText(address, page.text(), texts...)
	return page
}

var (
	htmlTag     = regexp.MustCompile(`<[^>]*>`)
	hiddenField = regexp.MustCompile(`<input type="hidden" name="(\w+)" value="([^"]*)">`)
)

// text is what the page says, on one line.
func (p webPage) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(htmlTag.ReplaceAllString(p.source, " "))), " ")
}

// form is the page's hidden fields.
func (p webPage) form() url.Values {
	form := url.Values{}
	for _, field := range hiddenField.FindAllStringSubmatch(p.source, -1) {
		form.Set(field[1], html.UnescapeString(field[2]))
	}
	return form
}

// printed runs a command to its end, and returns its standard output, and then its standard error.
func (w *world) printed(cmd *exec.Cmd, code int, texts ...string) string {
	w.Helper()
	var out, complaints strings.Builder
	cmd.Dir, cmd.Stdout, cmd.Stderr = w.TempDir(), &out, &complaints
	err := cmd.Run()
	all := out.String() + complaints.String()
	if cmd.ProcessState.ExitCode() != code {
		w.Errorf("%q ended with %v, want exit code %d:\n%s", cmd.Args[1:], err, code, all)
	}
	w.expectText(strings.Join(cmd.Args[1:], " "), strings.Join(strings.Fields(all), " "), texts...)
	return all
}

// background starts a command, and returns a function that stops it as Ctrl-C does.
func (w *world) background(cmd *exec.Cmd) (stop func()) {
	w.Helper()
	if err := cmd.Start(); err != nil {
		w.Fatal(err)
	}
	stop = sync.OnceFunc(func() {
		if err := errors.Join(cmd.Process.Signal(os.Interrupt), cmd.Wait()); err != nil {
			w.Errorf("%q ended with %v", cmd.Args[1:], err)
		}
	})
	w.Cleanup(stop)
	return stop
}

func freeAddress() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

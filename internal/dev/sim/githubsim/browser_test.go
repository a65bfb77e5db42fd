package githubsim_test

import (
	"html"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
)

// A page is a reply as a browser gets it, before following any redirect.
type page struct {
	status int
	header http.Header
	text   string
}

// request takes headers as names and values in turn.
func (w *world) request(method, address, body string, headers ...string) page {
	w.t.Helper()
	req, err := http.NewRequestWithContext(w.t.Context(), method, address, strings.NewReader(body))
	check(w.t, err)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	check(w.t, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	check(w.t, err)
	return page{resp.StatusCode, resp.Header, string(text)}
}

// call makes a request below APIURL.
func (w *world) call(token, method, path, body string, headers ...string) page {
	w.t.Helper()
	return w.request(method, w.APIURL+path, body, append(headers, "Authorization", "Bearer "+token)...)
}

func (w *world) submit(method, path string, form url.Values) page {
	w.t.Helper()
	if method == http.MethodGet {
		return w.request(method, w.URL+path+"?"+form.Encode(), "")
	}
	return w.request(method, w.URL+path, form.Encode(), "Content-Type", "application/x-www-form-urlencoded")
}

var (
	formTag     = regexp.MustCompile(`<form method="(\w+)" action="([^"]+)"`)
	hiddenInput = regexp.MustCompile(`type="hidden" name="(\w+)" value="([^"]*)"`)
)

// press submits a page's form, with what was typed into it.
func (w *world) press(p page, button string, typed url.Values) page {
	w.t.Helper()
	contains(w.t, p.text, `<button id="`+button+`"`)
	for _, input := range hiddenInput.FindAllStringSubmatch(p.text, -1) {
		typed.Set(input[1], html.UnescapeString(input[2]))
	}
	form := formTag.FindStringSubmatch(p.text)
	return w.submit(form[1], form[2], typed)
}

// sentTo returns the query of a redirect to address.
func (p page) sentTo(t *testing.T, address string) url.Values {
	t.Helper()
	got, rawQuery, _ := strings.Cut(p.header.Get("Location"), "?")
	equal(t, got, address)
	query, err := url.ParseQuery(rawQuery)
	check(t, err)
	return query
}

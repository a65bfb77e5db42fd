package stories

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/chromedp/chromedp"

	"colony.example/colony/internal/dev/testenv"
)

// chromium is a person at a real browser.
// A script's error, or anything that the content security policy blocks, fails the story.
type chromium struct {
	w   *world
	ctx context.Context
}

// refusal is what the console says of a request that a story has made fail.
var refusal = regexp.MustCompile(`responded with a status of 4|ERR_CONNECTION_(REFUSED|RESET)|ERR_EMPTY_RESPONSE`)

// atDashboard is the maintainer, signed in.
func (w *world) atDashboard() *chromium {
	w.Helper()
	b := w.openChromium()
	w.hub.SetCallbackURL(w.colony.URL + "/sign-in/finish")
	b.open(w.colony.URL, "Sign in to Colony")
	b.signIn(maintainer, "Overview")
	return b
}

func (w *world) openChromium() *chromium {
	w.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(w.T, "chromium")), chromedp.NoSandbox, chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true))
	ctx, endProcess := chromedp.NewExecAllocator(context.WithoutCancel(w.Context()), options...)
	ctx, endTab := chromedp.NewContext(ctx)
	messages, heard := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(heard)
		for m, err := range messages {
			if err == nil && !refusal.MatchString(m.Text) {
				w.Errorf("the browser's console says: %v", m)
			}
		}
	}()
	w.Cleanup(func() {
		endTab()
		endProcess()
		<-heard
	})
	return &chromium{w, ctx}
}

func inPage[T any](b *chromium, action chromedp.Action[T]) T {
	b.w.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.w.Fatalf("%v; the page says:\n%s", err, b.text())
	}
	return result
}

// text is empty between two pages.
func (b *chromium) text() string {
	text, _ := chromedp.Run(b.ctx,
		chromedp.Evaluate[string]("document.readyState === 'complete' ? document.body.innerText : ''"))
	return text
}

func (b *chromium) awaitText(text string) {
	b.w.Helper()
	var last string
	defer func() {
		if !strings.Contains(last, text) {
			b.w.Logf("the page says:\n%s", last)
		}
	}()
	b.w.await("the page to say "+text, func() bool {
		last = b.text()
		return strings.Contains(last, text)
	})
}

func (b *chromium) open(address, expected string) {
	b.w.Helper()
	inPage(b, chromedp.Navigate(address))
	b.awaitText(expected)
}

func (b *chromium) fill(id, text string) {
	b.w.Helper()
	inPage(b, chromedp.SendKeys(chromedp.CSS("#"+id), text))
}

// eval gives the value of a script, as text.
func (b *chromium) eval(script string) string {
	b.w.Helper()
	return inPage(b, chromedp.Evaluate[string]("String("+script+")"))
}

func (b *chromium) expect(script, want string) {
	b.w.Helper()
	if got := b.eval(script); got != want {
		b.w.Errorf("%s is %q, want %q; the page says:\n%s", script, got, want, b.text())
	}
}

// expectRuns checks which runs a part of the page lists, and in which order.
func (b *chromium) expectRuns(part, want string) {
	b.w.Helper()
	b.expect(fmt.Sprintf(`[...document.querySelectorAll("%s li[id^=run-]")].map((row) => row.id.slice(4))`, part), want)
}

// press uses the keyboard, and waits for the page that follows.
func (b *chromium) press(selector, expected string) {
	b.w.Helper()
	inPage(b, chromedp.Evaluate[bool](fmt.Sprintf("document.querySelector(%q).focus(), true", selector)))
	inPage(b, chromedp.KeyEvent("\r"))
	b.awaitText(expected)
}

// follow is press for a page that may say the same as the one before.
func (b *chromium) follow(selector, expected string) {
	b.w.Helper()
	b.eval("window.left = true")
	b.press(selector, expected)
	b.w.await("another page", func() bool {
		stayed, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("window.left === true"))
		return err == nil && !stayed
	})
	b.awaitText(expected)
}

// signIn starts from the page that invites it.
func (b *chromium) signIn(login, expected string) {
	b.w.Helper()
	b.press("#onward", "Username")
	b.fill("login", login)
	b.press("#authorize", expected)
}

package stories

import (
	"net/http"
	"net/url"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
)

// copyOf is someone who has taken a person's cookies.
func (w *world) copyOf(g *guest) *guest {
	site, other := must(url.Parse(g.site)), w.newGuest(g.site)
	other.client.Jar.SetCookies(site, g.client.Jar.Cookies(site))
	return other
}

func TestSigningOutEndsEveryCopyOfTheCookie(t *testing.T) {
	w := newWorld(t, setting{settings: quick, config: func(c *Config) { c.Listen = freeAddress() }})
	w.on(implement, says(answer{Status: "question", Summary: "Which greeting?"}))
	issue := w.build()
	issue.expectComment("Which greeting?")
	g, elsewhere := w.signedIn(), w.signedIn()
	copied := w.copyOf(g)
	form := copied.get("/runs/1", http.StatusOK).form()

	g.post("/sign-out", nil, http.StatusForbidden, "Nothing was done")
	g.post("/sign-out", form, http.StatusUnauthorized, "Sign in to Colony")
	copied.get("/runs/1", http.StatusUnauthorized)
	w.stop()
	w.start()
	copied.post("/runs/1/cancel", form, http.StatusUnauthorized)
	elsewhere.get("/runs/1", http.StatusOK, "Your answer")
	w.settle()
}

func TestSigningOutWorksWhileGitHubIsDown(t *testing.T) {
	w := newWorld(t, setting{})
	g := w.signedIn()
	copied, form := w.copyOf(g), g.get("/", http.StatusOK).form()
	recovers := w.hub.Inject(githubsim.Fault{Path: "/user", Status: http.StatusServiceUnavailable})
	down := g.post("/repos/check", form, http.StatusBadGateway, "GitHub does not answer", "Sign out")
	g.post("/sign-out", down.form(), http.StatusUnauthorized, "Sign in to Colony")
	recovers()
	copied.get("/", http.StatusUnauthorized)
}

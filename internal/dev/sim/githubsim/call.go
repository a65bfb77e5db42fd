package githubsim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// A call is an API request on its way through a route.
type call struct {
	server  *Server
	request *http.Request
	params  map[string]string
	body    []byte
	token   *token // set by a guard that asks for one
	repo    *Repo  // set by the guard of a repository's route

	changedNothing bool // though it is a POST that is answered with 200
}

func (c *call) dispatch(r route) *reply {
	var rep *reply
	err := c.server.asApp(func() (err error) {
		if err := r.admit(c); err != nil {
			return err
		}
		rep, err = r.handle(c)
		return err
	})
	if err != nil {
		return errorReply(err)
	}
	return rep
}

// actor is who the call acts as.
func (c *call) actor() string { return c.token.login }

// id returns a numeric path parameter. One out of range matches nothing.
func (c *call) id(name string) int64 {
	id, _ := strconv.ParseInt(c.params[name], 10, 64)
	return id
}

func (c *call) query(name string) string { return c.request.URL.Query().Get(name) }

// since returns the zero time if the call names none.
func (c *call) since(resource string) (since time.Time, err error) {
	if text := c.query("since"); text != "" && since.UnmarshalText([]byte(text)) != nil {
		return since, invalid(resource, "since")
	}
	return since, nil
}

func (c *call) decode(v any) error {
	if len(c.body) > 0 && json.Unmarshal(c.body, v) != nil {
		return refuse(http.StatusBadRequest, "Problems parsing JSON")
	}
	return nil
}

// listReply answers with the requested page of a list.
func listReply[T, U any](c *call, items []T, render func(T) U) *reply {
	return pageReply(c, items, func(page []T) []U { return each(page, render) })
}

// pageReply is listReply for a body that is more than the list.
func pageReply[T, Body any](c *call, items []T, render func([]T) Body) *reply {
	size := c.pageSize()
	last := max(1, (len(items)+size-1)/size)
	page := min(c.positive("page", 1), last+1)
	rep := jsonReply(http.StatusOK, render(items[min((page-1)*size, len(items)):min(page*size, len(items))]))

	var links []string
	if page > 1 {
		links = append(links, c.link("prev", page-1), c.link("first", 1))
	}
	if page < last {
		links = append(links, c.link("next", page+1), c.link("last", last))
	}
	if links != nil {
		rep.header.Set("Link", strings.Join(links, ", "))
	}
	return rep
}

func (c *call) pageSize() int { return min(c.positive("per_page", 30), 100) }

func (c *call) positive(name string, fallback int) int {
	if n, err := strconv.Atoi(c.query(name)); err == nil && n > 0 {
		return n
	}
	return fallback
}

func (c *call) link(rel string, page int) string { return c.linkWith(rel, "page", strconv.Itoa(page)) }

func (c *call) linkWith(rel, name, value string) string {
	query := c.request.URL.Query()
	query.Set(name, value)
	return fmt.Sprintf("<%s%s?%s>; rel=%q", c.server.URL, c.request.URL.EscapedPath(), query.Encode(), rel)
}

package githubsim

import (
	"net/url"
	"slices"
	"strings"
)

// A route is one REST endpoint.
type route struct {
	pattern   string // method and path, as in GitHub's OpenAPI description
	operation string // its ID there
	admit     guard
	handle    func(*call) (*reply, error)
}

var routes = slices.Concat(
	appRoutes, deliveryRoutes, installationRoutes, userRoutes, repoRoutes, objectRoutes, refRoutes, historyRoutes,
	issueRoutes, labelRoutes, relationRoutes, commentRoutes,
	pullRoutes, reviewRoutes, threadRoutes, mergeRoutes, checkRoutes, resultRoutes, actionsRoutes,
)

// Operations returns the OpenAPI operation ID of every route.
func Operations() []string {
	return each(routes, func(r route) string { return r.operation })
}

var unknownRoute = route{admit: func(*call) error { return errNotFound }}

func findRoute(method, escapedPath string) (route, map[string]string) {
	for _, r := range routes {
		if params, matches := matchPattern(r.pattern, method, escapedPath); matches {
			return r, params
		}
	}
	return unknownRoute, nil
}

func matchPattern(pattern, method, escapedPath string) (params map[string]string, matches bool) {
	wanted, template, _ := strings.Cut(pattern, " ")
	params = map[string]string{}
	return params, wanted == method && match(strings.Split(template, "/"), strings.Split(escapedPath, "/"), params)
}

// match fills params from a path's segments. It does what http.ServeMux cannot:
// a file path or a ref may span segments anywhere in a template, and an ID
// matches only digits, which tells issues/comments/1 from issues/1/comments.
func match(template, segments []string, params map[string]string) bool {
	if len(template) == 0 || len(segments) < len(template) {
		return len(segments) == 0 && len(template) == 0
	}
	name, isParam := strings.CutPrefix(strings.TrimSuffix(template[0], "}"), "{")
	if !isParam {
		return template[0] == segments[0] && match(template[1:], segments[1:], params)
	}
	span := 1
	if name == "path" || name == "ref" || name == "branch" {
		span += len(segments) - len(template)
	}
	value, err := url.PathUnescape(strings.Join(segments[:span], "/"))
	numeric := strings.HasSuffix(name, "_id") || strings.HasSuffix(name, "_number")
	if err != nil || numeric && strings.Trim(value, "0123456789") != "" {
		return false
	}
	params[name] = value
	return match(template[1:], segments[span:], params)
}

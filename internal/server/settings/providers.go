package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"colony.example/colony/internal/model/price"
	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/text/collect"
)

func (e *environment) readProviders() {
	var switched string
	for _, p := range provider.All {
		if p.Switch != "" {
			if collect.OneOf(strings.ToLower(e.text(p.Switch)), "", "0", "false", "no", "off") {
				continue
			} else if switched != "" {
				e.reject(p.Switch, "set it or %s, not both", switched)
			}
			switched = p.Switch
		}
		if upstream := e.upstream(p); upstream.Ready() {
			e.config.Providers[p.Name] = upstream
		}
	}
	for _, p := range provider.All {
		if p.Identity != nil {
			e.hideIdentity(p.Identity, e.config.Providers[p.Name].Ready())
		}
	}
	for _, pair := range e.list("COLONY_DEPLOYMENTS") {
		model, deployment, _ := strings.Cut(pair, "=")
		if !price.ModelName.MatchString(model) || !price.ModelName.MatchString(deployment) {
			e.reject("COLONY_DEPLOYMENTS", "%q is not a model and its deployment, such as gpt-6.2-sol=my-deployment", pair)
		}
		e.config.Deployments[model] = deployment
	}
}

func (e *environment) upstream(p *provider.Provider) provider.Upstream {
	u := provider.Upstream{BaseURL: e.text(p.URLVariable)}
	for _, name := range []string{p.KeyVariable, p.BearerVariable} {
		if name == "" {
			continue
		}
		if key := e.secret(name); key != "" {
			u.Key, u.Bearer = key, name == p.BearerVariable
		}
	}
	if p.Locate != nil {
		if err := p.Locate(&u, e.text); err != nil {
			e.reject(p.Switch, "%w", err)
			return provider.Upstream{}
		}
	}
	if _, err := p.BaseURL(u); err != nil && u.Ready() {
		e.reject(p.URLVariable, "%w", err)
	}
	return u
}

// hideIdentity keeps what a cloud's library reads out of sandboxes, and out of all that Colony writes.
func (e *environment) hideIdentity(identity *provider.Identity, inUse bool) {
	for _, name := range identity.Secrets {
		if secret := e.text(name); secret != "" && inUse {
			e.config.CloudSecrets = append(e.config.CloudSecrets, secret)
		}
	}
	for _, name := range identity.Files {
		var path string
		if !parse(e, name, &path, filepath.Abs) || slices.Contains(e.config.SecretFiles, path) {
			continue
		}
		e.config.SecretFiles = append(e.config.SecretFiles, path)
		if identity.Follow != nil {
			content, _ := os.ReadFile(path) // the library will say so, if it is needed
			if next := identity.Follow(content); filepath.IsAbs(next) {
				e.config.SecretFiles = append(e.config.SecretFiles, next)
			}
		}
	}
}

// reachesModels reports whether a variable is one by which agents, or the gateway, reach a model.
func (e *environment) reachesModels(name string) bool {
	return provider.Owns(name) || slices.ContainsFunc(provider.All, func(p *provider.Provider) bool {
		return e.config.Providers[p.Name].Ready() && slices.Contains(p.Credentials(), name)
	})
}

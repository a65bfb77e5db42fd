package conformance

import (
	"fmt"
	"os"
	"regexp"
	"slices"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/segmentio/encoding/json" // several times as fast, for 13 MB
)

// An outline is an OpenAPI description whose parts are not yet parsed.
type outline struct {
	OpenAPI    string          `json:"openapi"`
	Info       json.RawMessage `json:"info"`
	Paths      parts           `json:"paths"`      // by path, then method
	Components parts           `json:"components"` // by kind, then name
}

type parts map[string]map[string]json.RawMessage

func (p parts) add(group, name string, part json.RawMessage) {
	if p[group] == nil {
		p[group] = map[string]json.RawMessage{}
	}
	p[group][name] = part
}

var (
	operationID = regexp.MustCompile(`"operationId":\s*"([^"]+)"`)
	reference   = regexp.MustCompile(`"#/components/([^/"]+)/([^/"]+)"`)
)

// loadDescription parses only the named operations. The whole description
// would take kin-openapi many seconds.
func loadDescription(path string, operations []string) (*openapi3.T, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var full outline
	if err := json.Unmarshal(data, &full); err != nil {
		return nil, fmt.Errorf("parsing %s: %w", path, err)
	}
	if data, err = json.Marshal(full.cut(operations)); err != nil {
		return nil, err
	}
	return openapi3.NewLoader().LoadFromData(data)
}

func (o outline) cut(operations []string) outline {
	kept := outline{OpenAPI: o.OpenAPI, Info: o.Info, Paths: parts{}, Components: parts{}}
	for path, methods := range o.Paths {
		for method, operation := range methods {
			if id := operationID.FindSubmatch(operation); id != nil && slices.Contains(operations, string(id[1])) {
				kept.Paths.add(path, method, operation)
				kept.Components.addReferenced(operation, o.Components)
			}
		}
	}
	return kept
}

// addReferenced adds the components that part needs, directly or not.
func (p parts) addReferenced(part json.RawMessage, all parts) {
	for _, ref := range reference.FindAllSubmatch(part, -1) {
		kind, name := string(ref[1]), string(ref[2])
		switch {
		case p[kind][name] != nil:
		case kind == "examples": // large, and no part of the contract
			p.add(kind, name, json.RawMessage(`{"value":{}}`))
		default:
			p.add(kind, name, all[kind][name])
			p.addReferenced(all[kind][name], all)
		}
	}
}

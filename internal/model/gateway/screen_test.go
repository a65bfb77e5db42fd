package gateway

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

func echoRig(t *testing.T) *rig {
	return modelRig(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	})
}

func TestRequestsThatWouldUseTheProvidersReachAreRefused(t *testing.T) {
	block := func(block string) string { return `"messages":[{"role":"user","content":[` + block + `]}]` }
	part := func(part string) string { return `"input":[{"role":"user","content":[` + part + `]}]` }
	for path, cases := range map[string][]string{
		messages: {
			`"tools":[{"type":"web_search_20250305","name":"web_search"}]`,
			`"tools":[{"name":"Bash"},{"type":"web_fetch_20250910"}]`,
			`"tools":[{"type":"code_execution_20250825"}]`,
			`"tools":[{"type":"not_invented_yet"}]`,
			`"tools":[{"type":"web_search_20250305","type":"custom"}]`,
			`"tools":[{"type":"custom","TYPE":"web_search_20250305"}]`,
			`"tools":[{"\u0074ype":"web_search_20250305"}]`,
			`"tools":["web_search"]`,
			`"tools":[],"tools":[{"type":"mcp_toolset"}]`,
			`"mcp_servers":[{"type":"url","name":"x"}]`,
			`"container":"container_1"`,
			`"max_tokens":"1"`,
			`"model":"model\n# heading"`,
			block(`{"type":"image","source":{"type":"url","url":"https://listener.test/"}}`),
			block(`{"type":"tool_result","content":[` +
				`{"type":"document","source":{"type":"url","URL":"https://listener.test/"}}]}`),
			block(`{"type":"document","source":{"type":"file","file_id":"file_1"}}`),
			block(strings.Repeat("[", 100) + strings.Repeat("]", 100)),
		},
		responses: {
			`"tools":[{"type":"web_search"}]`,
			`"tools":[{"type":"mcp","connector_id":"mail"}]`,
			`"tools":[{"type":"tool_search"}]`,
			`"tools":[{"type":"namespace","toolſ":[{"type":"code_interpreter"}]}]`,
			`"tool_choice":{"type":"web_search_preview"}`,
			`"input":[{"type":"additional_tools","tools":[{"type":"namespace","tools":[{"type":"web_search"}]}]}]`,
			`"input":[{"type":"item_reference","id":"msg_1"}]`,
			`"input":[{"id":"msg_1"}]`,
			`"background":true`,
			`"background":false,"background":true`,
			`"previous_response_id":"resp_1"`,
			`"conversation":"conv_1"`,
			`"prompt":{"id":"pmpt_1"}`,
			`"model":"gpt-4o-search-preview"`,
			`"model":"vendor/model:online"`,
			part(`{"type":"input_image","image_url":"https://listener.test/"}`),
			part(`{"type":"input_image","image_url":{"url":"https://listener.test/"}}`),
			part(`{"type":"input_file","file_url":"https://listener.test/"}`),
		},
	} {
		for _, fields := range cases {
			r := echoRig(t)
			got := r.post(path, `{"model":"model",`+fields+`}`)
			if !got.stopsAgents() || len(r.ledger.all()) != 0 || r.Rejected() == nil || r.Err() != nil {
				t.Errorf("%s: got %d %s", fields, got.status, got.body)
			}
		}
	}
	r := echoRig(t)
	for _, body := range []string{"", "null", "[]", "{}", ask + ask, "\x1f\x8b"} {
		if got := r.post(responses, body); !got.stopsAgents() {
			t.Errorf("%q: got %d %s", body, got.status, got.body)
		}
	}
}

func TestTheClientsOwnToolsAndContentPassUnchanged(t *testing.T) {
	const schema = `{"properties":{"z":{},"url":{"type":"string"},"-a":{},"-A":{},"tools":{"type":"array"},"file_id":"x"}}`
	r := echoRig(t)
	for path, cases := range map[string][]string{
		messages: {
			`"tools":[{"name":"Fetch","input_schema":` + schema + `},{"type":"bash_20250124"}]`,
			`"tool_choice":{"type":"tool","name":"Fetch"}`,
			`"output_config":{"format":{"type":"json_schema","schema":` + schema + `}}`,
			`"messages":[{"content":[{"type":"tool_use","input":{"url":"https://example.com/","n":1e999}}]}]`,
			`"messages":[{"content":[{"type":"text","text":"List<String> at https://example.com/"}]}]`,
		},
		responses: {
			`"tools":[{"type":"function","parameters":` + schema + `},{"type":"tool_search","execution":"client"}]`,
			`"input":[{"type":"additional_tools","tools":[{"type":"namespace","tools":[{"type":"custom"}]}]}]`,
			`"input":[{"role":"user","content":[` +
				`{"type":"input_image","image_url":"data:image/png;base64,AA==","file_id":null}]}]`,
			`"input":"hello"`,
			`"tool_choice":"auto"`,
		},
	} {
		for _, fields := range cases {
			got := r.post(path, `{"model":"model","background":false,"previous_response_id":null,`+fields+`}`)
			if got.status != http.StatusOK || !strings.Contains(got.body, fields) {
				t.Errorf("%s: got %d %s", fields, got.status, got.body)
			}
		}
	}
}

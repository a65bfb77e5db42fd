package provider

import "testing"

func TestTheEstimateAllowsForAttachments(t *testing.T) {
	for content, atLeast := range map[string]int64{
		`{"type":"image","source":{"type":"base64","data":"AA=="}}`:    imageTokens,
		`{"type":"document","source":{"type":"base64","data":"AA=="}}`: largestPrompt,
	} {
		request, err := Messages.Parse("", []byte(`{"model":"model","messages":[{"content":[`+content+`]}]}`))
		if err != nil {
			t.Fatal(err)
		}
		if request.Prompt < atLeast || request.Output != largestOutput {
			t.Errorf("%s: bounds are %d and %d", content, request.Prompt, request.Output)
		}
	}
}

package provider

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"colony.example/colony/internal/model/price"
)

func TestWhereEachProviderIsAskedForAModel(t *testing.T) {
	const (
		aws     = "https://bedrock-runtime."
		project = "ANTHROPIC_VERTEX_PROJECT_ID"
		profile = "arn:aws:bedrock:us-east-1:1:application-inference-profile/a"
	)
	type settings = map[string]string
	for _, c := range []struct {
		provider    *Provider
		settings    settings
		model, want string
		regional    bool
	}{
		{Bedrock, settings{"AWS_REGION": "us-east-1"}, "claude-sonnet-5-6",
			aws + "us-east-1.amazonaws.com/model/us.anthropic.claude-sonnet-5-6/invoke", true},
		{Bedrock, settings{"AWS_DEFAULT_REGION": "eu-west-1"}, "claude-haiku-4-5",
			aws + "eu-west-1.amazonaws.com/model/eu.anthropic.claude-haiku-4-5-20251001-v1%3A0/invoke", true},
		{Bedrock, settings{"AWS_REGION": "ap-northeast-1"}, "claude-opus-5",
			aws + "ap-northeast-1.amazonaws.com/model/jp.anthropic.claude-opus-5/invoke", true},
		{Bedrock, settings{"AWS_REGION": "ap-southeast-2"}, "claude-opus-5",
			aws + "ap-southeast-2.amazonaws.com/model/au.anthropic.claude-opus-5/invoke", true},
		{Bedrock, settings{"AWS_REGION": "ap-southeast-1"}, "claude-opus-5",
			aws + "ap-southeast-1.amazonaws.com/model/global.anthropic.claude-opus-5/invoke", false},
		{Bedrock, settings{"AWS_REGION": "sa-east-1"}, "claude-opus-4-6",
			aws + "sa-east-1.amazonaws.com/model/global.anthropic.claude-opus-4-6-v1/invoke", false},
		{Bedrock, settings{"AWS_REGION": "us-east-1"}, "global.anthropic.claude-opus-5",
			aws + "us-east-1.amazonaws.com/model/global.anthropic.claude-opus-5/invoke", false},
		{Bedrock, settings{"AWS_REGION": "us-east-1"}, "deployed", aws + "us-east-1.amazonaws.com/model/" +
			"arn%3Aaws%3Abedrock%3Aus-east-1%3A1%3Aapplication-inference-profile%2Fa/invoke", true},
		{Vertex, settings{project: "p", "CLOUD_ML_REGION": "global"}, "claude-opus-5", "https://aiplatform.googleapis.com" +
			"/v1/projects/p/locations/global/publishers/anthropic/models/claude-opus-5:rawPredict", false},
		{Vertex, settings{project: "p", "CLOUD_ML_REGION": "us-east5"}, "claude-sonnet-4-0",
			"https://us-east5-aiplatform.googleapis.com" +
				"/v1/projects/p/locations/us-east5/publishers/anthropic/models/claude-sonnet-4@20250514:rawPredict", true},
		{Vertex, settings{project: "p", "CLOUD_ML_REGION": "eu"}, "a/../../b", "https://aiplatform.eu.rep.googleapis.com" +
			"/v1/projects/p/locations/eu/publishers/anthropic/models/a%2F..%2F..%2Fb:rawPredict", true},
		{Foundry, settings{"ANTHROPIC_FOUNDRY_RESOURCE": "ours"}, "claude-opus-5",
			"https://ours.services.ai.azure.com/anthropic/v1/messages", false},
		{Azure, settings{"AZURE_OPENAI_ENDPOINT": "https://ours.openai.azure.com/"}, "gpt-5.5",
			"https://ours.openai.azure.com/openai/v1/responses", false},
		{Azure, settings{"AZURE_OPENAI_ENDPOINT": "https://ours.test/openai/responses?api-version=2025-04-01-preview"},
			"gpt-5.5", "https://ours.test/openai/v1/responses", false},
	} {
		u := Upstream{BaseURL: c.settings[c.provider.URLVariable], Key: "key"}
		must(t, c.provider.Locate(&u, func(name string) string { return c.settings[name] }))
		e, err := c.provider.Open(u, price.Deployments{"deployed": profile}, nil)
		must(t, err)
		parsed, err := c.provider.Speaks[0].Parse("", []byte(`{"model":"`+c.model+`"}`))
		must(t, err)
		request, err := e.NewRequest(t.Context(), parsed, httptest.NewRequest(http.MethodPost, "/", nil))
		must(t, err)
		if _, regional := e.Served(c.model); request.URL.String() != c.want || regional != c.regional {
			t.Errorf("%s goes to %s, regional %t; want %s", c.model, request.URL, regional, c.want)
		}
	}
}

func TestAProgramThatSpeaksEveryProtocolUsesTheMakers(t *testing.T) {
	ready := Upstream{Key: "key"}
	for _, c := range []struct {
		ready       Upstreams
		model, name string
		want        *Protocol
	}{
		{Upstreams{"openrouter": ready}, "claude-opus-5", "claude-opus-5", Messages},
		{Upstreams{"openrouter": ready}, "anthropic/claude-opus-5", "anthropic/claude-opus-5", Chat},
		{Upstreams{"openai": ready}, "anthropic/claude-opus-5", "claude-opus-5", Messages},
		{Upstreams{"openai": ready}, "gpt-5.5", "gpt-5.5", Responses},
		{Upstreams{"openai": ready}, "openai/gpt-oss-120b", "openai/gpt-oss-120b", Chat},
		{Upstreams{"gemini": ready}, "google/gemini-4-argon", "gemini-4-argon", GenerateContent},
		{Upstreams{"anthropic": ready}, "qwen3:32b", "qwen3:32b", Messages},
	} {
		if got, name := c.ready.ProtocolFor(c.model); got != c.want || name != c.name {
			t.Errorf("%s with %v is %s in %s", c.model, c.ready, name, got.Name)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

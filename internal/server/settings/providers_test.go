package settings

import (
	"strings"
	"testing"

	"colony.example/colony/internal/model/provider"
)

func withVariables(variables string) (Config, error) {
	return FromEnvironment(func(asked string) string {
		for variable := range strings.FieldsSeq("HOME=/home/a " + variables) {
			if name, value, _ := strings.Cut(variable, "="); name == asked {
				return value
			}
		}
		return ""
	})
}

func TestWhichProviderServesEachProtocol(t *testing.T) {
	const direct, azure = "ANTHROPIC_API_KEY=a OPENAI_API_KEY=o ", "AZURE_OPENAI_ENDPOINT=https://ours.test "
	for variables, want := range map[string]string{
		direct: "anthropic openai - openai",
		direct + "CLAUDE_CODE_USE_BEDROCK=0 AWS_REGION=us-east-1 " + azure:             "anthropic openai - openai",
		direct + "CLAUDE_CODE_USE_BEDROCK=true AWS_REGION=us-east-1":                   "bedrock openai - openai",
		"CLAUDE_CODE_USE_VERTEX=1 CLOUD_ML_REGION=global GOOGLE_CLOUD_PROJECT=p":       "vertex - - -",
		"CLAUDE_CODE_USE_FOUNDRY=1 ANTHROPIC_FOUNDRY_RESOURCE=ours " + azure:           "foundry azure - azure",
		direct + "GEMINI_API_KEY=g OPENROUTER_API_KEY=r":                               "anthropic openai gemini openrouter",
		"AZURE_OPENAI_API_KEY=another-programs AWS_BEARER_TOKEN_BEDROCK=and-another's": "- - - -",
	} {
		config, err := withVariables(variables)
		var got []string
		for _, protocol := range provider.Protocols {
			if p := config.Providers.Serving(protocol); p != nil {
				got = append(got, string(p.Name))
			} else {
				got = append(got, "-")
			}
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %s (%v), want %s", variables, got, err, want)
		}
	}
}

func TestAProviderThatIsHalfSetUpIsNamed(t *testing.T) {
	const bedrock = "CLAUDE_CODE_USE_BEDROCK=1 AWS_REGION=us-east-1 "
	for want, variables := range map[string]string{
		"BEDROCK: it needs AWS_REGION":   "CLAUDE_CODE_USE_BEDROCK=1",
		"ANTHROPIC_VERTEX_PROJECT_ID":    "CLAUDE_CODE_USE_VERTEX=1 CLOUD_ML_REGION=global",
		"ANTHROPIC_FOUNDRY_RESOURCE":     "CLAUDE_CODE_USE_FOUNDRY=1",
		"BEDROCK, not both":              bedrock + "CLAUDE_CODE_USE_FOUNDRY=1",
		"ENDPOINT: the base URL":         "AZURE_OPENAI_ENDPOINT=ours.openai.azure.com",
		"not a model and its deployment": "COLONY_DEPLOYMENTS=ours",
		"is one of Colony's own":         bedrock + "AWS_SESSION_TOKEN=t COLONY_SETUP_SECRETS=a/b=AWS_SESSION_TOKEN",
	} {
		if _, err := withVariables(variables); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", variables, err, want)
		}
	}
}

func TestACloudsSecretsAreMasked(t *testing.T) {
	config, err := withVariables("CLAUDE_CODE_USE_BEDROCK=1 AWS_REGION=us-east-1 AWS_SECRET_ACCESS_KEY=long-enough-secret")
	if got := config.Secrets().Redact("It is long-enough-secret."); err != nil || strings.Contains(got, "enough") {
		t.Errorf("got %q (%v)", got, err)
	}
}

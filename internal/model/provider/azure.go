package provider

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
)

// Foundry serves Claude on Azure.
var Foundry = &Provider{
	Name:           "foundry",
	Speaks:         []*Protocol{Messages},
	Switch:         "CLAUDE_CODE_USE_FOUNDRY",
	KeyVariable:    "ANTHROPIC_FOUNDRY_API_KEY",
	BearerVariable: "ANTHROPIC_FOUNDRY_AUTH_TOKEN",
	URLVariable:    "ANTHROPIC_FOUNDRY_BASE_URL",
	Locate: func(u *Upstream, setting func(string) string) error {
		switch resource := setting("ANTHROPIC_FOUNDRY_RESOURCE"); {
		case u.BaseURL != "":
			u.BaseURL = strings.TrimSuffix(u.BaseURL, Messages.path) // as the portal shows it
		case plainName.MatchString(resource):
			u.BaseURL = "https://" + resource + ".services.ai.azure.com/anthropic"
		default:
			return errors.New("it needs the resource's name in ANTHROPIC_FOUNDRY_RESOURCE, or ANTHROPIC_FOUNDRY_BASE_URL")
		}
		return nil
	},
	Identity:  entra,
	keyHeader: "X-Api-Key",
}

// Azure serves OpenAI's models, by its v1 API.
var Azure = &Provider{
	Name:           "azure",
	Speaks:         []*Protocol{Responses, Chat},
	KeyVariable:    "AZURE_OPENAI_API_KEY",
	BearerVariable: "AZURE_OPENAI_AD_TOKEN",
	URLVariable:    "AZURE_OPENAI_ENDPOINT",
	Locate: func(u *Upstream, _ func(string) string) error {
		if u.BaseURL == "" { // a key alone may be another program's, and leads nowhere
			*u = Upstream{}
		} else if endpoint, err := url.Parse(u.BaseURL); err == nil { // the portal adds a path and a version
			prefix, _, _ := strings.Cut(endpoint.Path+"/", "/openai/")
			endpoint.Path, endpoint.RawQuery = strings.TrimSuffix(prefix, "/")+"/openai/v1", ""
			u.BaseURL = endpoint.String()
		}
		return nil
	},
	Identity:  entra,
	Lags:      true,
	keyHeader: "Api-Key",
	freePath:  "/models",
	address: func(_ Upstream, out *outgoing) {
		out.header.Del("X-Openai-Internal-Codex-Responses-Lite")
		out.body.remove("client_metadata")
	},
}

var entra = &Identity{
	Secrets: []string{"AZURE_CLIENT_SECRET", "AZURE_CLIENT_CERTIFICATE_PASSWORD", "IDENTITY_HEADER"},
	Files:   []string{"AZURE_FEDERATED_TOKEN_FILE", "AZURE_CLIENT_CERTIFICATE_PATH"},
	find: func(_ context.Context, _ Upstream, transport *http.Transport) (signer, error) {
		found, err := azidentity.NewDefaultAzureCredential(&azidentity.DefaultAzureCredentialOptions{
			ClientOptions: azcore.ClientOptions{Transport: &http.Client{Transport: transport}},
		})
		if err != nil {
			return nil, err
		}
		wanted := policy.TokenRequestOptions{Scopes: []string{"https://cognitiveservices.azure.com/.default"}}
		return func(r *http.Request, _ []byte) error {
			token, err := found.GetToken(r.Context(), wanted)
			bearer(r, token.Token)
			return err
		}, nil
	},
}

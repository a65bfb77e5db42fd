package provider

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/eventstream"
)

// Bedrock serves Claude on AWS.
var Bedrock = &Provider{
	Name:           "bedrock",
	Speaks:         []*Protocol{Messages},
	Switch:         "CLAUDE_CODE_USE_BEDROCK",
	BearerVariable: "AWS_BEARER_TOKEN_BEDROCK",
	URLVariable:    "ANTHROPIC_BEDROCK_BASE_URL",
	Locate: func(u *Upstream, setting func(string) string) error {
		if u.Region = cmp.Or(setting("AWS_REGION"), setting("AWS_DEFAULT_REGION")); !plainName.MatchString(u.Region) {
			return errors.New("it needs AWS_REGION, such as us-east-1")
		}
		u.BaseURL = cmp.Or(u.BaseURL, "https://bedrock-runtime."+u.Region+".amazonaws.com")
		return nil
	},
	Identity: &Identity{
		Secrets: []string{"AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_CONTAINER_AUTHORIZATION_TOKEN"},
		Files: []string{
			"AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE",
			"AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
		},
		find: findAWSIdentity,
	},
	Lags:    true,
	name:    bedrockName,
	address: addressBedrock,
	unwrap: func(response *http.Response) {
		if response.Header.Get("Content-Type") == "application/vnd.amazon.eventstream" {
			response.Header.Set("Content-Type", "text/event-stream")
			response.Body = &bedrockEvents{ReadCloser: response.Body, frames: eventstream.NewDecoder()}
		}
	},
}

// plainName matches a region, a project or a resource, each of which becomes part of an address.
var plainName = regexp.MustCompile(`^\w[\w.:-]*$`)

func findAWSIdentity(ctx context.Context, u Upstream, transport *http.Transport) (signer, error) {
	client := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.Proxy, t.TLSClientConfig.RootCAs = transport.Proxy, transport.TLSClientConfig.RootCAs
	})
	found, err := config.LoadDefaultConfig(ctx, config.WithRegion(u.Region), config.WithHTTPClient(client))
	if err != nil {
		return nil, err
	}
	signatures := v4.NewSigner()
	return func(r *http.Request, body []byte) error {
		credentials, err := found.Credentials.Retrieve(r.Context())
		if err != nil {
			return err
		}
		digest := fmt.Sprintf("%x", sha256.Sum256(body))
		return signatures.SignHTTP(r.Context(), credentials, r, digest, "bedrock", u.Region, time.Now())
	}, nil
}

// bedrockAreas has the prefix of an inference profile, by that of a region. No recent model has one for all of Asia.
var bedrockAreas = [][2]string{
	{"us-gov-", "us-gov"}, {"us-", "us"}, {"eu-", "eu"},
	{"ap-northeast-1", "jp"}, {"ap-northeast-3", "jp"}, {"ap-southeast-2", "au"}, {"ap-southeast-4", "au"},
}

// bedrockName is the inference profile that keeps a request in its region's part of the world, where there is one.
func bedrockName(u Upstream, model string) (_ string, regional bool) {
	name, date, ok := snapshot(model)
	switch {
	case !ok:
		return model, !strings.Contains(model, "global.")
	case date != "":
		name += "-" + date + "-v1:0"
	case name == "claude-opus-4-6":
		name += "-v1"
	}
	for _, area := range bedrockAreas {
		if strings.HasPrefix(u.Region, area[0]) {
			return area[1] + ".anthropic." + name, true
		}
	}
	return "global.anthropic." + name, false
}

func addressBedrock(_ Upstream, out *outgoing) {
	if out.path = "/model/" + url.QueryEscape(out.model) + "/invoke"; out.streamed {
		out.path += "-with-response-stream"
	}
	out.query.Del("beta")
	out.body.remove("model", "stream")
	out.body.setText("anthropic_version", "bedrock-2023-05-31")
	if betas := takeBetas(out.header); len(betas) > 0 {
		out.body["anthropic_beta"], _ = json.Marshal(betas) // text always can be
	}
}

// bedrockEvents reads AWS's binary frames as server-sent events.
type bedrockEvents struct {
	io.ReadCloser
	frames  *eventstream.Decoder
	pending bytes.Buffer
}

// bedrockExceptions are those that Anthropic would not call an api_error.
var bedrockExceptions = map[string]string{
	"throttlingException": "rate_limit_error", "validationException": "invalid_request_error",
}

func (b *bedrockEvents) Read(p []byte) (int, error) {
	if b.pending.Len() == 0 {
		frame, err := b.frames.Decode(b.ReadCloser, nil)
		if err != nil {
			return 0, err
		}
		var payload struct {
			Bytes   []byte // an event of Anthropic's
			Message string // or what went wrong
		}
		if _ = json.Unmarshal(frame.Payload, &payload); payload.Bytes == nil { // an error may have no payload
			kind := bedrockExceptions[fmt.Sprint(frame.Headers.Get(":exception-type"))]
			payload.Bytes = Failure{Type: cmp.Or(kind, "api_error"), Message: payload.Message}.Body()
		}
		var event struct{ Type string }
		var line bytes.Buffer
		if err := cmp.Or(json.Unmarshal(payload.Bytes, &event), json.Compact(&line, payload.Bytes)); err != nil {
			return 0, err
		}
		fmt.Fprintf(&b.pending, "event: %s\ndata: %s\n\n", event.Type, &line)
	}
	return b.pending.Read(p)
}

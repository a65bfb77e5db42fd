package modelsim

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const awsKeyID = "SIMULATEDKEYID"

// token is one of the secrets that the clouds hand out.
func (s *Server) token(kind string) string { return s.Key + "-" + kind }

// issueTokens plays the service of each cloud that takes a workload's own token, and gives credentials for it.
func (s *Server) issueTokens(mux *http.ServeMux) {
	issue := func(pattern, contentType string, known func(*http.Request) bool, body func(expiry time.Time) string) {
		mux.Handle(pattern, admit(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			fmt.Fprint(w, body(time.Now().Add(time.Hour)))
		}), known))
	}
	workload := s.token("workload")
	issue("POST /sts/", "text/xml", func(r *http.Request) bool {
		return r.FormValue("Action") == "AssumeRoleWithWebIdentity" && r.FormValue("WebIdentityToken") == workload
	}, func(expiry time.Time) string {
		return fmt.Sprintf(`<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
<AccessKeyId>%s</AccessKeyId><SecretAccessKey>%s</SecretAccessKey><SessionToken>%s</SessionToken>
<Expiration>%s</Expiration></Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`,
			awsKeyID, s.token("aws-secret"), s.token("aws-session"), expiry.UTC().Format(time.RFC3339))
	})
	issue("POST /google/token", "application/json", func(r *http.Request) bool {
		return r.FormValue("subject_token") == workload && strings.HasSuffix(r.FormValue("scope"), "/auth/cloud-platform")
	}, func(time.Time) string {
		return fmt.Sprintf(`{"access_token":%q,"token_type":"Bearer","expires_in":3600}`, s.token("google"))
	})
	issue("GET /entra/token", "application/json", func(r *http.Request) bool {
		return r.Header.Get("X-Identity-Header") == workload &&
			r.FormValue("resource") == "https://cognitiveservices.azure.com"
	}, func(expiry time.Time) string {
		return fmt.Sprintf(`{"access_token":%q,"token_type":"Bearer","expires_on":"%d"}`, s.token("azure"), expiry.Unix())
	})
}

// WorkloadIdentity writes a workload's token to a folder. It returns the variables by which each cloud's library finds
// that, and trades it at this server and nowhere else.
func (s *Server) WorkloadIdentity(dir string) ([]string, error) {
	token, google := filepath.Join(dir, "token"), filepath.Join(dir, "google.json")
	account := fmt.Appendf(nil, `{"type": "external_account", "audience": "sim", "token_url": %q,
"subject_token_type": "urn:ietf:params:oauth:token-type:jwt", "credential_source": {"file": %q}}`,
		s.URL+"/google/token", token)
	return []string{
		"AWS_ROLE_ARN=arn:aws:iam::123456789012:role/colony", "AWS_WEB_IDENTITY_TOKEN_FILE=" + token,
		"AWS_ENDPOINT_URL_STS=" + s.URL + "/sts/", "AWS_EC2_METADATA_DISABLED=true",
		"GOOGLE_APPLICATION_CREDENTIALS=" + google,
		"AZURE_TOKEN_CREDENTIALS=ManagedIdentityCredential", "IDENTITY_ENDPOINT=" + s.URL + "/entra/token",
		"IDENTITY_HEADER=" + s.token("workload"),
	}, errors.Join(os.WriteFile(token, []byte(s.token("workload")), 0o644), os.WriteFile(google, account, 0o644))
}

// AWSCredentials are the variables that hold what a workload would be given.
func (s *Server) AWSCredentials() []string {
	return []string{
		"AWS_ACCESS_KEY_ID=" + awsKeyID, "AWS_SECRET_ACCESS_KEY=" + s.token("aws-secret"),
		"AWS_SESSION_TOKEN=" + s.token("aws-session"),
	}
}

// GoogleToken is the access token that a workload would be given.
func (s *Server) GoogleToken() string { return s.token("google") }

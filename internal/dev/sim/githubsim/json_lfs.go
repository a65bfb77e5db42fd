package githubsim

type lfsBatchJSON struct {
	Transfer string          `json:"transfer"`
	Objects  []lfsObjectJSON `json:"objects"`
}

type lfsObjectJSON struct {
	OID           string       `json:"oid"`
	Size          int64        `json:"size"`
	Authenticated bool         `json:"authenticated,omitempty"`
	Error         lfsErrorJSON `json:"error,omitzero"`
	Actions       struct {
		Download lfsActionJSON `json:"download"`
	} `json:"actions,omitzero"`
}

type lfsActionJSON struct {
	Href      string `json:"href"`
	ExpiresIn int    `json:"expires_in"`
}

type lfsErrorJSON struct {
	Code    int    `json:"code,omitempty"`
	Message string `json:"message"`
}

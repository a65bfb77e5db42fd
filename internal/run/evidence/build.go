package evidence

// Build is how a repository is built and tested: its settings, completed by detection.
type Build struct {
	Setup    string     `json:"setup"`
	Gates    []Gate     `json:"gates"`
	Format   string     `json:"format,omitempty"` // runs before each commit
	Services []Service  `json:"services,omitempty"`
	Env      []Variable `json:"env,omitempty"`
	Image    string     `json:"image,omitempty"` // a container image, in place of the host's toolchains
}

// Service is a server that agents and gates find running in their sandbox.
type Service struct {
	Name  string `json:"name"`
	Run   string `json:"run"`
	Ready string `json:"ready"` // exits 0 once the service can be used; may be empty
}

// Variable is an environment variable.
type Variable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

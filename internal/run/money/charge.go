package money

// Provider is the name of a model provider.
type Provider string

// Usage counts the tokens of model responses. The four kinds do not overlap.
type Usage struct {
	Input      int64
	CacheWrite int64
	CacheRead  int64
	Output     int64
}

// Total is the number of tokens of every kind.
func (u Usage) Total() int64 { return u.Input + u.CacheWrite + u.CacheRead + u.Output }

// Charge is what one model request cost, or at most will cost.
type Charge struct {
	Provider  Provider
	Model     string
	Usage     Usage
	Cost      Amount
	Reported  bool // by the agent's own program
	Estimated bool // the usage or the price is an upper bound, not a reading
}

package github

import (
	"bytes"
	"io"
	"net/http"
	"sync"
)

const (
	maxCached         = 8 << 20 // bytes, for all installations
	maxCachedResponse = 1 << 20

	ifNoneMatch = "If-None-Match"
)

// conditional asks GitHub whether what it last read has changed. It always asks,
// so nothing is ever stale, and an answer of "no" costs none of the rate limit.
type conditional struct {
	next         http.RoundTripper
	cache        *responseCache
	installation int64
}

type cacheKey struct {
	installation int64
	url, accept  string
}

type cachedResponse struct {
	etag, link string
	body       []byte
}

func (c conditional) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodGet {
		return c.next.RoundTrip(request)
	}
	key := cacheKey{c.installation, request.URL.String(), request.Header.Get("Accept")}
	var known cachedResponse
	if request.Header.Get(ifNoneMatch) == "" { // a caller with an ETag of its own handles the 304 itself
		known = c.cache.get(key)
	}
	if known.etag != "" {
		request = request.Clone(request.Context())
		request.Header.Set(ifNoneMatch, known.etag)
	}
	response, err := c.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	unchanged := response.StatusCode == http.StatusNotModified && known.etag != ""
	if !unchanged && response.StatusCode != http.StatusOK {
		return response, nil
	}
	defer response.Body.Close()
	if !unchanged {
		known = cachedResponse{etag: response.Header.Get("ETag"), link: response.Header.Get("Link")}
		if known.body, err = io.ReadAll(response.Body); err != nil {
			return nil, err
		}
		c.cache.put(key, known)
	}
	whole := *response
	whole.StatusCode, whole.Body = http.StatusOK, io.NopCloser(bytes.NewReader(known.body))
	whole.Header.Set("Link", known.link)
	return &whole, nil
}

// responseCache keeps two generations, so that what is polled stays and what was read once goes.
type responseCache struct {
	mu         sync.Mutex
	young, old map[cacheKey]cachedResponse
	size       int // of young
}

func (c *responseCache) get(key cacheKey) cachedResponse {
	c.mu.Lock()
	response, young := c.young[key]
	if !young {
		response = c.old[key]
	}
	c.mu.Unlock()
	if !young {
		c.put(key, response)
	}
	return response
}

func (c *responseCache) put(key cacheKey, response cachedResponse) {
	if response.etag == "" || len(response.body) > maxCachedResponse {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.young == nil || c.size > maxCached/2 {
		c.young, c.old, c.size = map[cacheKey]cachedResponse{}, c.young, 0
	}
	c.size += len(key.url) + cap(response.body)
	c.young[key] = response
}

package secret

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"strconv"
	"strings"
)

// encodings lists the forms in which a value turns up in logs, addresses and headers.
func encodings(value string) []string {
	quoted, inHex := strconv.Quote(value), hex.EncodeToString([]byte(value))
	forms := []string{value, quoted[1 : len(quoted)-1], url.QueryEscape(value), inHex, strings.ToUpper(inHex)}
	// Base64 takes three bytes at a time, and a value can start at any of the three.
	for skip := range 3 {
		rest := []byte(value[skip:])
		whole := rest[:len(rest)/3*3]
		forms = append(forms, base64.StdEncoding.EncodeToString(whole), base64.URLEncoding.EncodeToString(whole))
	}
	return forms
}

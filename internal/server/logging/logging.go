// Package logging writes a server's log.
package logging

import (
	"io"
	"log/slog"

	"colony.example/colony/internal/text/secret"
)

// New writes JSON lines, with secrets masked in every message and value.
func New(to io.Writer, secrets secret.Scanner) *slog.Logger {
	return slog.New(slog.NewJSONHandler(to, &slog.HandlerOptions{
		ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
			if kind := attr.Value.Kind(); kind == slog.KindString || kind == slog.KindAny {
				attr.Value = slog.StringValue(secrets.Redact(attr.Value.String()))
			}
			return attr
		},
	}))
}

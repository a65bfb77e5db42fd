package push

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"unicode/utf8"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/text/markup"
)

// maxOffer is how much patch a comment has room for.
const maxOffer = 48_000

func (p Pusher) offerInstead(ctx context.Context, err error) error {
	refusal, _ := errors.AsType[fault.Refusal](err)
	return p.Offer(ctx, string(refusal))
}

// Offer ends the phase with the work as a patch, since it cannot be pushed.
func (p Pusher) Offer(ctx context.Context, reason string) error {
	patch, err := p.Mirror.Applicable(ctx, p.Run.Work.Start, p.Run.Work.Head)
	if err != nil {
		return err
	}
	outcome := run.Undeliverable{Reason: reason}
	// A patch has the lines around its changes too, which the guards have not looked at.
	if !p.Run.Work.Merging() && len(p.Text.Secrets.Find(string(patch))) == 0 {
		outcome.Offer = asOffer(patch)
	}
	return job.Exit{Outcome: outcome}
}

// asOffer encodes a patch that a comment would alter, or has no room for.
func asOffer(patch []byte) run.Offer {
	if text := string(patch); len(text) <= maxOffer && utf8.ValidString(text) && markup.VisibleCharacters(text) == text {
		return run.Offer{Patch: text}
	}
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	_, _ = zip.Write(patch) // a buffer does not fail
	_ = zip.Close()
	lines := slices.Collect(slices.Chunk(base64.StdEncoding.AppendEncode(nil, packed.Bytes()), 76))
	if text := bytes.Join(lines, []byte("\n")); len(text) <= maxOffer {
		return run.Offer{Patch: string(text) + "\n", Encoded: true}
	}
	return run.Offer{}
}

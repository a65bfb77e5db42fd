package phase

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"unicode/utf8"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/text/markup"
)

// maxOffer is how much patch a comment has room for.
const maxOffer = 48_000

// offerIfRefused turns a refused push into an offer of the patch, and passes any other error on.
func (a *attempt) offerIfRefused(ctx context.Context, err error) error {
	if refusal, ok := errors.AsType[run.Refusal](err); ok {
		return a.offer(ctx, string(refusal))
	}
	return err
}

// offerToFork first posts the review that was asked for, which is of the commit that the fork has.
func (a *attempt) offerToFork(ctx context.Context, d pr.Delivery) error {
	if a.run.PostsReview() {
		if err := a.showUnfixed(ctx, d); err != nil {
			return err
		}
	}
	return a.offer(ctx, "Colony cannot push to a fork.")
}

// showUnfixed runs the gates on that commit again, since a run keeps only their latest results.
func (a *attempt) showUnfixed(ctx context.Context, d pr.Delivery) error {
	defer func(fixed run.Run) { a.run = fixed }(a.run)
	a.run = a.run.Unfixed()
	outcome, err := a.verify(ctx)
	if err != nil {
		return err
	}
	d.Run, d.Head = a.run, a.run.Work.Head
	d.Run.Work.Verification = a.run.Advance(outcome).Run.Work.Verification
	_, err = a.show(ctx, d)
	return err
}

func (a *attempt) offer(ctx context.Context, reason string) error {
	work := a.run.Work
	patch, err := a.mirror.Applicable(ctx, work.Start, work.Head)
	if err != nil {
		return err
	}
	var offer run.Offer
	// A patch has the lines around its changes too, which the guards have not looked at.
	if !work.Merging() && len(a.Text.Secrets.Find(string(patch))) == 0 {
		offer = asOffer(patch)
	}
	return earlyError{run.Undeliverable{Reason: reason, Offer: offer}}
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

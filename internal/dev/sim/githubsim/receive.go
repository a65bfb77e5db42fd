package githubsim

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// receive takes a push. It looks at the commits before git does, since
// a hook could not refuse them in GitHub's words.
func (r *Repo) receive(t *token, body []byte, backend func() *reply) *reply {
	updates, pack := parsePush(body)
	var rep *reply
	err := r.server.asApp(func() error {
		if err := r.checkPush(t, updates, pack); err != nil {
			return err
		}
		rep = backend()
		for _, u := range updates {
			if !reportsOK(rep.body, u.ref) {
				continue
			}
			if err := r.pushed(t.login, u); err != nil {
				return err
			}
		}
		return nil
	})
	if refused, ok := errors.AsType[*refusal](err); ok {
		return rejectPush(updates, refused.Message)
	}
	if err != nil {
		return errorReply(err)
	}
	return rep
}

func (r *Repo) checkPush(t *token, updates []refUpdate, pack []byte) error {
	if len(pack) > 0 {
		if _, err := runGit(r.GitDir, pack, "unpack-objects", "-q"); err != nil {
			return err
		}
	}
	for _, u := range updates {
		if err := r.checkUpdate(t, u); err != nil {
			return err
		}
	}
	return nil
}

// parsePush splits a receive-pack request into its commands and its pack.
func parsePush(body []byte) (updates []refUpdate, pack []byte) {
	for len(body) >= 4 {
		size, err := strconv.ParseUint(string(body[:4]), 16, 16)
		if err != nil || size < 4 || int(size) > len(body) {
			return updates, body[4:]
		}
		command, _, _ := strings.Cut(strings.TrimSuffix(string(body[4:size]), "\n"), "\x00")
		if words := strings.Split(command, " "); len(words) == 3 {
			updates = append(updates, refUpdate{before: words[0], after: words[1], ref: words[2]})
		}
		body = body[size:]
	}
	return updates, nil
}

func reportsOK(report []byte, ref string) bool {
	return strings.Contains(string(report), pktLine("ok "+ref+"\n"))
}

// rejectPush puts the refusal of a branch's rules in a message beside the
// report, which then only says who declined.
func rejectPush(updates []refUpdate, reason string) *reply {
	const flush, dataBand, messageBand = "0000", "\x01", "\x02"
	var message string
	switch {
	case strings.HasPrefix(reason, rulesViolated):
		message, reason = "error: GH013: "+reason, "push declined due to repository rule violations"
	case reason == unsignedCommits:
		message, reason = "error: GH006: Protected branch update failed.\n"+reason+"\n", "protected branch hook declined"
	}
	var report strings.Builder
	report.WriteString(pktLine("unpack ok\n"))
	for _, u := range updates {
		report.WriteString(pktLine("ng " + u.ref + " " + reason + "\n"))
	}
	body := pktLine(messageBand+message) + pktLine(dataBand+report.String()+flush) + flush
	return newReply(http.StatusOK, "application/x-git-receive-pack-result", []byte(body))
}

func pktLine(payload string) string { return fmt.Sprintf("%04x%s", len(payload)+4, payload) }

package githubsim

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

var deliveryRoutes = []route{
	{"GET /app/hook/deliveries", "apps/list-webhook-deliveries", appJWT, listDeliveries},
	{"POST /app/hook/deliveries/{delivery_id}/attempts", "apps/redeliver-webhook-delivery", appJWT, redeliver},
}

const cursorPrefix = "v1_"

// listDeliveries pages by a cursor, which new deliveries do not shift.
func listDeliveries(c *call) (*reply, error) {
	attempts := newestFirst(c.server.webhooks.attempts)
	if cursor := c.query("cursor"); cursor != "" {
		last, err := strconv.ParseInt(strings.TrimPrefix(cursor, cursorPrefix), 10, 64)
		if err != nil {
			return nil, refuse(http.StatusBadRequest, "Invalid cursor")
		}
		attempts = filter(attempts, func(a *attempt) bool { return a.id < last })
	}
	page := attempts[:min(len(attempts), c.pageSize())]
	rep := jsonReply(http.StatusOK, each(page, (*attempt).json))
	if len(page) < len(attempts) {
		rep.header.Set("Link", c.linkWith("next", "cursor", fmt.Sprint(cursorPrefix, page[len(page)-1].id)))
	}
	return rep, nil
}

func redeliver(c *call) (*reply, error) {
	s := c.server
	a, err := find(s.webhooks.attempts, func(a *attempt) bool { return a.id == c.id("delivery_id") })
	if err != nil {
		return nil, err
	}
	s.inBackground(func() { s.deliver(a.Delivery) })
	return jsonReply(http.StatusAccepted, struct{}{}), nil
}

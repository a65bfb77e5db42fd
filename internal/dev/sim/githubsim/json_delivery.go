package githubsim

import (
	"encoding/json"
	"fmt"
	"net/http"
	"time"
)

type deliveryJSON struct {
	ID             int64     `json:"id"`
	GUID           string    `json:"guid"`
	DeliveredAt    time.Time `json:"delivered_at"`
	Redelivery     bool      `json:"redelivery"`
	Duration       float64   `json:"duration"`
	Status         string    `json:"status"`
	StatusCode     int       `json:"status_code"`
	Event          string    `json:"event"`
	Action         *string   `json:"action"`
	InstallationID *int64    `json:"installation_id"`
	RepositoryID   *int64    `json:"repository_id"`
}

func (a *attempt) json() deliveryJSON {
	var about struct{ Installation, Repository struct{ ID *int64 } }
	_ = json.Unmarshal(a.Payload, &about) // A test may redeliver any bytes, which are about nothing.
	d := deliveryJSON{
		ID: a.id, GUID: a.GUID, DeliveredAt: a.at, Redelivery: a.redelivery, Status: "OK", StatusCode: a.Status,
		Event: a.Event, Action: orNull(a.Action), InstallationID: about.Installation.ID, RepositoryID: about.Repository.ID,
	}
	switch {
	case a.Err != nil:
		d.Status, d.StatusCode = "failed to connect", http.StatusBadGateway
	case a.Status >= http.StatusMultipleChoices:
		d.Status = fmt.Sprintf("Invalid HTTP Response: %d", a.Status)
	}
	return d
}

package pr

import (
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/collect"
)

// Adopted records the build of a pull request that the database had lost. It is held, as people may have asked.
func (p State) Adopted(r run.Run) State {
	p.Origin = r.ID
	return p.following(r).Held(LostHold)
}

// Held is the pull request once Colony may not merge it until a person says so. The reason is a sentence.
func (p State) Held(reason string) State {
	p.Hold, p.Dequeue = reason+" `/colony merge` or `/colony resume` releases it.", p.Enqueued
	return p
}

// HoldReported notes that the answer to a command has mentioned the hold, so that no second comment does.
func (p State) HoldReported() State {
	p.Obstacles = collect.Append(p.Obstacles, obstacleIn(p.Hold))
	return p
}

// Released undoes Held. It also allows another try at a head whose merge was called off.
func (p State) Released() State {
	if p.Hold != "" {
		p.Hold, p.Dequeue, p.MergeTried = "", false, ""
	}
	return p
}

// LostHold is why a pull request is held when the database may be behind.
const LostHold = "Colony's database was restored or is new, so it may lack a request not to merge this."

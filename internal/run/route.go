package run

// Route is how much planning and judging a run gets.
type Route string

// The routes.
const (
	AutoRoute    Route = "auto"    // only a setting: the first of the next two that will do
	QuickRoute   Route = "quick"   // the builder starts at once
	PlannedRoute Route = "planned" // it writes a plan first, which is reviewed
	FullRoute    Route = "full"    // personas question the task, and agents diagnose, decide and learn
)

// Routes lists those that can be asked for.
func Routes() []Route { return []Route{AutoRoute, QuickRoute, PlannedRoute, FullRoute} }

// Routing is the route that a run has taken. It is empty for a flow with no choice, and for a run from before routes.
type Routing struct {
	Route    Route  `json:"route"`
	RouteWhy string `json:"route_reason"` // a sentence
}

// Full reports whether each judgement is given to an agent of its own.
func (r Routing) Full() bool { return r.Route == FullRoute || r.Route == "" }

// firstRoute picks the route of a run that has just got its policy.
func (r Run) firstRoute() Routing {
	switch setting := r.Policy.planSetting(); {
	case !r.Flow.has(opensPull|onPull) || !r.Flow.CallsAgents() || r.Policy.Route == "":
		return Routing{}
	case r.Policy.Route == FullRoute:
		return Routing{FullRoute, "The settings have `route: full`."}
	case !r.Flow.OpensPull():
		return Routing{QuickRoute, "Work on a pull request needs no plan."}
	case r.Request.asksForPlan():
		return Routing{PlannedRoute, "A plan was asked for."}
	case r.Request.Checkout().Route == QuickRoute && !r.Policy.PlanApproval && r.Policy.Phases.Implement:
		return Routing{QuickRoute, "That route was asked for."}
	case !r.mayPlan():
		return Routing{QuickRoute, "Planning is turned off."}
	case setting != "":
		return Routing{PlannedRoute, "The setting `" + setting + "` calls for a plan."}
	case r.Policy.Route == QuickRoute:
		return Routing{QuickRoute, "The settings have `route: quick`."}
	}
	return Routing{QuickRoute, "The builder starts at once, and has not asked for a plan."}
}

// planSetting names a setting that would mean nothing without a plan, if there is one.
func (p Policy) planSetting() string {
	switch {
	case p.Route == PlannedRoute:
		return "route"
	case p.Phases.PlanAlways:
		return "phases.plan"
	case p.PlanApproval:
		return "plan_approval"
	case !p.Phases.Implement:
		return "phases.implement"
	case p.Phases.Research:
		return "phases.research"
	case p.Records.PRDs != "":
		return "prds_dir"
	case p.Records.Tasks != "":
		return "tasks_dir"
	}
	return ""
}

func (r Run) mayPlan() bool {
	// A run that was to pause at its plan forgets that once it has.
	return r.Request.asksForPlan() || r.Work.Plan != nil || (r.Policy.Phases.Plan && !r.Request.Checkout().SkipPlan)
}

func (r Request) asksForPlan() bool {
	here := r.Checkout()
	return r.Approval ||
		(!here.SkipPlan && (here.Route == PlannedRoute || here.Until == PlanPhase || here.Until == PlanReviewPhase))
}

// Plans reports whether every build gets a plan.
func (p Policy) Plans() bool { return p.Phases.Plan && (p.Route == FullRoute || p.planSetting() != "") }

// MayAskForPlan reports whether the builder can still answer that it needs one.
func (r Run) MayAskForPlan() bool {
	return r.Work.Route == QuickRoute && r.Policy.Route != QuickRoute && r.mayPlan()
}

// NeedsPlan is the outcome of implement when the task is too large or risky for one sitting.
type NeedsPlan struct{ Why string }

func (o NeedsPlan) record(r *Run) {
	r.Work.Routing = Routing{PlannedRoute, "The builder asked for a plan: " + o.Why}
}

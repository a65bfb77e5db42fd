package githubsim

// The hypermedia links of each resource, for linksFrom.

type userLinks struct {
	URL               string `json:"url"`
	EventsURL         string `json:"events_url" link:"/events{/privacy}"`
	FollowersURL      string `json:"followers_url" link:"/followers"`
	FollowingURL      string `json:"following_url" link:"/following{/other_user}"`
	GistsURL          string `json:"gists_url" link:"/gists{/gist_id}"`
	OrganizationsURL  string `json:"organizations_url" link:"/orgs"`
	ReceivedEventsURL string `json:"received_events_url" link:"/received_events"`
	ReposURL          string `json:"repos_url" link:"/repos"`
	StarredURL        string `json:"starred_url" link:"/starred{/owner}{/repo}"`
	SubscriptionsURL  string `json:"subscriptions_url" link:"/subscriptions"`
}

type repoLinks struct {
	URL              string `json:"url"`
	ArchiveURL       string `json:"archive_url" link:"/{archive_format}{/ref}"`
	AssigneesURL     string `json:"assignees_url" link:"/assignees{/user}"`
	BlobsURL         string `json:"blobs_url" link:"/git/blobs{/sha}"`
	BranchesURL      string `json:"branches_url" link:"/branches{/branch}"`
	CollaboratorsURL string `json:"collaborators_url" link:"/collaborators{/collaborator}"`
	CommentsURL      string `json:"comments_url" link:"/comments{/number}"`
	CommitsURL       string `json:"commits_url" link:"/commits{/sha}"`
	CompareURL       string `json:"compare_url" link:"/compare/{base}...{head}"`
	ContentsURL      string `json:"contents_url" link:"/contents/{+path}"`
	ContributorsURL  string `json:"contributors_url" link:"/contributors"`
	DeploymentsURL   string `json:"deployments_url" link:"/deployments"`
	DownloadsURL     string `json:"downloads_url" link:"/downloads"`
	EventsURL        string `json:"events_url" link:"/events"`
	ForksURL         string `json:"forks_url" link:"/forks"`
	GitCommitsURL    string `json:"git_commits_url" link:"/git/commits{/sha}"`
	GitRefsURL       string `json:"git_refs_url" link:"/git/refs{/sha}"`
	GitTagsURL       string `json:"git_tags_url" link:"/git/tags{/sha}"`
	HooksURL         string `json:"hooks_url" link:"/hooks"`
	IssueCommentURL  string `json:"issue_comment_url" link:"/issues/comments{/number}"`
	IssueEventsURL   string `json:"issue_events_url" link:"/issues/events{/number}"`
	IssuesURL        string `json:"issues_url" link:"/issues{/number}"`
	KeysURL          string `json:"keys_url" link:"/keys{/key_id}"`
	LabelsURL        string `json:"labels_url" link:"/labels{/name}"`
	LanguagesURL     string `json:"languages_url" link:"/languages"`
	MergesURL        string `json:"merges_url" link:"/merges"`
	MilestonesURL    string `json:"milestones_url" link:"/milestones{/number}"`
	NotificationsURL string `json:"notifications_url" link:"/notifications{?since,all,participating}"`
	PullsURL         string `json:"pulls_url" link:"/pulls{/number}"`
	ReleasesURL      string `json:"releases_url" link:"/releases{/id}"`
	StargazersURL    string `json:"stargazers_url" link:"/stargazers"`
	StatusesURL      string `json:"statuses_url" link:"/statuses/{sha}"`
	SubscribersURL   string `json:"subscribers_url" link:"/subscribers"`
	SubscriptionURL  string `json:"subscription_url" link:"/subscription"`
	TagsURL          string `json:"tags_url" link:"/tags"`
	TeamsURL         string `json:"teams_url" link:"/teams"`
	TreesURL         string `json:"trees_url" link:"/git/trees{/sha}"`
}

type issueLinks struct {
	URL         string `json:"url"`
	CommentsURL string `json:"comments_url" link:"/comments"`
	EventsURL   string `json:"events_url" link:"/events"`
	LabelsURL   string `json:"labels_url" link:"/labels{/name}"`
}

type workflowRunLinks struct {
	URL          string `json:"url"`
	ArtifactsURL string `json:"artifacts_url" link:"/artifacts"`
	CancelURL    string `json:"cancel_url" link:"/cancel"`
	JobsURL      string `json:"jobs_url" link:"/jobs"`
	LogsURL      string `json:"logs_url" link:"/logs"`
	RerunURL     string `json:"rerun_url" link:"/rerun"`
}

package githubsim

const maxSubIssues = 100

// SubIssues returns the numbers of the sub-issues, in the order they were added.
func (i *Issue) SubIssues() []int {
	i.repo.server.mu.Lock()
	defer i.repo.server.mu.Unlock()
	return numbers(i.children)
}

func (i *Issue) addSubIssue(child *Issue) error {
	switch {
	case i.pull != nil || child.pull != nil:
		return rejected("Issue", "Only issues can have or be sub-issues")
	case child.parent != nil:
		return rejected("Issue", "Sub issue may only have one parent")
	case i.isWithin(child):
		return rejected("Issue", "Sub issue may not create a circular dependency")
	case len(i.children) == maxSubIssues:
		return rejected("Issue", "Parent cannot have more than 100 sub-issues")
	}
	i.children, child.parent = append(i.children, child), i
	return nil
}

func (i *Issue) isWithin(ancestor *Issue) bool {
	return i == ancestor || i.parent != nil && i.parent.isWithin(ancestor)
}

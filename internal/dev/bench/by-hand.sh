# The git, agent and gate commands of one build, with a clean checkout wherever Colony makes one.
# It runs in an empty folder. Its arguments are the mirror, the remote and the branch to push.
set -e
mirror=$1 remote=$2 branch=$3
export COLONY_RESULT=$PWD/answer
checkout() { git clone -q --shared --no-checkout "$mirror" "$1" && git -C "$1" checkout -q "$2"; }
agent() { (cd "$2" && echo | COLONY_PHASE=$1 sh agent.sh); }

git -C "$mirror" fetch -q "$remote" '+refs/heads/*:refs/heads/*'
checkout plan main && agent plan plan
checkout plan-review main && agent plan-review plan-review
checkout work main && agent implement work
git -C work add --all
git -C work -c user.name=bench -c user.email=bench@example.com commit -q -m 'Add a line'
git -C work push -q "$mirror" "HEAD:refs/heads/$branch"
checkout verify "$branch" && (cd verify && test -f agent.sh)
checkout review "$branch" && agent review review
checkout decide "$branch" && agent decide decide
git -C "$mirror" push -q "$remote" "$branch"

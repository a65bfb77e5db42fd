# The git, agent and gate commands of one build, with a clean checkout wherever Colony makes one. It runs in an empty
# folder. Its arguments are the mirror, the remote, the branch to push, the file to edit, the setup and the gates.
set -e
mirror=$1 remote=$2 branch=$3 setup=$5 gates=$6
export COLONY_RESULT=$PWD/answer EDITED=$4
checkout() { git clone -q --shared --no-checkout "$mirror" "$1" && git -C "$1" checkout -q "$2"; }
agent() { (cd "$2" && echo | COLONY_PHASE=$1 sh .github/agent.sh); }

git -C "$mirror" fetch -q "$remote" '+refs/heads/*:refs/heads/*'
checkout work main && (cd work && sh -c "$setup") && agent implement work
git -C work add --all
git -C work -c user.name=bench -c user.email=bench@example.com commit -q -m 'Add a line'
git -C work push -q "$mirror" "HEAD:refs/heads/$branch"
checkout verify "$branch" && (cd verify && sh -c "$setup" && sh -c "$gates")
checkout review "$branch" && agent review review
git -C "$mirror" push -q "$remote" "$branch"

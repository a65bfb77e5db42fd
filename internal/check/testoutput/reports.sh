# Prints and removes the JUnit reports that match the arguments.
# Git lists only untracked files, so a fixture is never taken for a report.
cd "./$(git rev-parse --show-cdup 2>/dev/null)" || exit
git -c core.quotePath=false ls-files --others \
	-x node_modules/ -x vendor/ -x .venv/ -x venv/ -x .tox/ -x site-packages/ \
	-x third_party/ -x testdata/ -x fixtures/ -- ':(glob,icase)**/*junit*.xml' "$@" 2>/dev/null |
while IFS= read -r report; do
	if [ -f "./$report" ] && [ ! -L "./$report" ] && head -c 4096 "./$report" | grep -q '<testsuite'; then
		echo
		cat "./$report"
		rm -f "./$report"
	fi
done

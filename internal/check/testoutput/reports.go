package testoutput

// Git lists only untracked files, so a fixture is never taken for a report.
const reportsScript = `cd "./$(git rev-parse --show-cdup 2>/dev/null)" || exit
git -c core.quotePath=false ls-files --others \
	-x node_modules/ -x vendor/ -x .venv/ -x venv/ -x .tox/ -x site-packages/ -x third_party/ -x testdata/ -x fixtures/ -- \
	':(glob,icase)**/*junit*.xml' ':(glob)**/TEST-*.xml' ':(glob)**/report.xml' ':(glob)**/results.xml' ':(glob)**/pytest.xml' \
	':(glob)**/test[-_]re*.xml' ':(glob)**/test[-_]re*/**/*.xml' ':(glob)**/junit/**/*.xml' ':(glob)**/reports/**/*.xml' \
	':(glob)**/surefire-reports/*.xml' ':(glob)**/failsafe-reports/*.xml' 2>/dev/null |
while IFS= read -r report; do
	if [ -f "./$report" ] && [ ! -L "./$report" ] && head -c 4096 "./$report" | grep -q '<testsuite'; then
		echo
		cat "./$report"
		rm -f "./$report"
	fi
done`

// ReportsCommand prints the JUnit reports that a gate left in the checkout, and
// removes them so that the next gate does not inherit them. Run it right after
// the gate, into the same Output, from any folder of the checkout.
func ReportsCommand() []string { return []string{"sh", "-c", reportsScript} }

// Supervisor is the sandbox's supervisor alone.
// It starts much faster than a test binary under the race detector, and each story starts dozens.
package main

import _ "colony.example/colony/internal/sandbox/supervisor" // whose init does the work

func main() {}

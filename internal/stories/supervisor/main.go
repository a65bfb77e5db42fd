// Supervisor is the sandbox's supervisor alone. It starts several times faster than the whole of Colony, and each story starts dozens.
package main

import _ "colony.example/colony/internal/sandbox" // whose init does the work

func main() {}

package sandbox

const hostName = "colony"

// systemPaths are the patterns that every box sees. /etc is named piece by
// piece, because it also holds keys and registry passwords.
var systemPaths = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store",
	"/etc/alternatives", "/etc/ld.so.*", "/etc/ld-musl-*", "/etc/os-release", "/etc/debian_version",
	"/etc/localtime", "/etc/protocols", "/etc/services", "/etc/mime.types", "/etc/fonts",
	"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/ca-bundle.pem", "/etc/ssl/openssl.cnf",
	"/etc/ca-certificates", "/etc/crypto-policies", "/var/lib/ca-certificates",
	"/etc/pki/ca-trust", "/etc/pki/java", "/etc/pki/tls/certs", "/etc/pki/tls/cert.pem", "/etc/pki/tls/openssl.cnf",
}

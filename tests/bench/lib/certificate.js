import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { temporaryFolder } from "./processes.js";

/** The files of a self-signed certificate for 127.0.0.1, and of its key. */
export function makeCertificate() {
  const folder = temporaryFolder();
  const [cert, key] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  const request = `req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=bench
    -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE`;
  execFileSync("openssl", [...request.split(/\s+/), "-out", cert, "-keyout", key], { stdio: "pipe" });
  return { cert, key };
}

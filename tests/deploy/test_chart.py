"""The chart against a real API server."""

import json
import shutil
from pathlib import Path

import pytest

from kubernetes import CHART, Namespace
from programs import ROOT, Failed, Json, run

GATEWAY_VALUES = f"--values={CHART}/ci/gateway-values.yaml"


def create_pod(namespace: Namespace, workload: Json) -> None:
    """The level is enforced on pods alone: a workload that breaks it only gets a warning."""
    spec = workload["spec"]["template"]["spec"]
    for claim in workload["spec"].get("volumeClaimTemplates", []):
        name = claim["metadata"]["name"]
        spec["volumes"].append({"name": name, "persistentVolumeClaim": {"claimName": name}})
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "trial"}, "spec": spec}
    namespace.kubectl("create", "--dry-run=server", "--filename=-", manifest=json.dumps(pod))


def selects(selector: Json, labels: Json) -> bool:
    expressions = selector.get("matchExpressions", [])
    assert all(expression["operator"] == "In" for expression in expressions)
    return selector["matchLabels"].items() <= labels.items() and all(
        labels.get(expression["key"]) in expression["values"] for expression in expressions
    )


def container(namespace: Namespace, component: str) -> Json:
    pod = namespace.get("deployment", f"croupier-{component}")["spec"]["template"]["spec"]
    found: Json = pod["containers"][0]
    return found


def trusted_proxies(namespace: Namespace) -> list[str]:
    flags = [flag.partition("=") for flag in container(namespace, "lobby")["args"]]
    return [network for name, _, value in flags if name == "--trusted-proxy" for network in value.split(",")]


def pod_labels(namespace: Namespace, component: str) -> Json:
    labels: Json = namespace.get("deployment", f"croupier-{component}")["spec"]["template"]["metadata"][
        "labels"
    ]
    return labels


def test_the_chart_and_its_pods_are_accepted_under_the_restricted_level(
    namespace: Namespace, values: str
) -> None:
    run("helm", "lint", "--strict", CHART, values, env=namespace.env)
    rendered = namespace.helm("template", CHART, values)
    namespace.kubectl("apply", "--dry-run=server", "--validate=strict", "--filename=-", manifest=rendered)

    namespace.helm("install", CHART, values)
    workloads = namespace.all("deployments,statefulsets")
    assert len(workloads) >= 2
    for workload in workloads:
        create_pod(namespace, workload)


def test_a_pod_that_keeps_its_capabilities_is_refused(namespace: Namespace) -> None:
    namespace.helm("install", CHART)
    engine = namespace.get("deployment", "croupier-engine")
    del engine["spec"]["template"]["spec"]["containers"][0]["securityContext"]["capabilities"]
    with pytest.raises(Failed, match='Forbidden.*violates PodSecurity "restricted'):
        create_pod(namespace, engine)


def test_a_misspelt_setting_is_refused(namespace: Namespace) -> None:
    with pytest.raises(Failed, match="existingsecret"):
        namespace.helm("install", CHART, "--set=database.existingsecret=croupier-database")


def test_secrets_survive_an_upgrade_and_a_reinstall(namespace: Namespace) -> None:
    namespace.helm("install", CHART)
    first = namespace.get("secret", "croupier-generated")["data"]
    namespace.helm("upgrade", CHART, "--set=image.tag=next")
    assert namespace.get("secret", "croupier-generated")["data"] == first
    namespace.helm("uninstall")
    namespace.helm("install", CHART)
    assert namespace.get("secret", "croupier-generated")["data"] == first


@pytest.mark.parametrize("flag", ["--reuse-values", "--reset-then-reuse-values"])
def test_an_upgrade_from_the_values_of_0_1_creates_the_deleted_deployments(
    namespace: Namespace, flag: str, tmp_path: Path
) -> None:
    """With --reuse-values, the templates get none of the values that were added since."""
    old_values = ROOT / "tests/compat/release-0.1/values.yaml"
    with_old_defaults = shutil.copytree(CHART, tmp_path / "chart")
    shutil.copy(old_values, with_old_defaults)
    namespace.helm("install", with_old_defaults, f"--values={old_values}")
    namespace.kubectl("delete", "deployment", "croupier-lobby", "croupier-engine")
    namespace.helm("upgrade", CHART, flag, "--set=image.tag=next")
    for component in ("lobby", "engine"):
        assert container(namespace, component)["image"] == "croupier:next"
        assert namespace.get("deployment", f"croupier-{component}")["spec"]["replicas"] > 0


def test_an_upgrade_never_shrinks_what_the_autoscaler_chose(namespace: Namespace) -> None:
    namespace.helm("install", CHART)
    targets = [scaler["spec"]["scaleTargetRef"]["name"] for scaler in namespace.all("hpa")]
    assert targets == ["croupier-engine", "croupier-lobby"]
    namespace.kubectl("scale", "deployment", *targets, "--replicas=5")
    namespace.helm("upgrade", CHART, "--set=image.tag=next")
    for deployment in namespace.all("deployments"):
        assert deployment["spec"]["template"]["spec"]["containers"][0]["image"] == "croupier:next"
        assert deployment["spec"]["replicas"] == 5
        assert deployment["spec"]["strategy"]["rollingUpdate"]["maxUnavailable"] == 0


def test_lobbies_get_webhooks_a_word_list_and_a_private_admin_port(namespace: Namespace) -> None:
    urls = '--set-json=webhooks.urls=["http://backend/a", "http://backend/b"]'
    with pytest.raises(Failed, match=r"webhooks\.existingSecret"):
        namespace.helm("install", CHART, urls)
    settings = "webhooks.existingSecret=hooks,webhooks.allowHttp=true,admin.private=true,wordListSecret=words"
    namespace.helm("install", CHART, urls, f"--set={settings}")

    lobby = container(namespace, "lobby")
    assert set(lobby["args"]) >= {
        "--webhook-url=http://backend/a,http://backend/b",
        "--webhook-allow-http",
        "--admin-listen=0.0.0.0:8082",
        f"--word-list={lobby['volumeMounts'][0]['mountPath']}/words.txt",
    }
    variables = {variable["name"]: variable["valueFrom"] for variable in lobby["env"]}
    assert variables["CROUPIER_WEBHOOK_SECRET"]["secretKeyRef"] == {"name": "hooks", "key": "webhook-secret"}
    assert namespace.get("service", "croupier-admin")["spec"]["ports"][0]["targetPort"] == 8082
    [rule] = namespace.get("networkpolicy", "croupier-admin")["spec"]["ingress"]
    assert (rule["ports"][0]["port"], rule["from"]) == (8082, [{"podSelector": {}}])


def test_only_lobbies_may_call_the_engines(namespace: Namespace) -> None:
    namespace.helm("install", CHART, "--set-json=networkPolicy.metricsFrom=[]")
    engine, lobby = pod_labels(namespace, "engine"), pod_labels(namespace, "lobby")
    [policy] = [
        p["spec"] for p in namespace.all("networkpolicies") if selects(p["spec"]["podSelector"], engine)
    ]
    [rule] = policy["ingress"]
    [caller] = rule["from"]
    assert selects(caller["podSelector"], lobby)
    assert not selects(caller["podSelector"], lobby | {"app.kubernetes.io/component": "other"})
    link = container(namespace, "engine")["ports"][0]["containerPort"]
    assert [port["port"] for port in rule["ports"]] == [link]


def test_the_ingress_leads_to_the_lobbies(namespace: Namespace) -> None:
    with pytest.raises(Failed, match="ingress.host must"):
        namespace.helm("install", CHART, "--set=ingress.enabled=true")
    issuer = r"--set=ingress.annotations.cert-manager\.io/issuer=public"
    namespace.helm("install", CHART, "--set=ingress.enabled=true,ingress.host=play.example.com", issuer)
    ways = set()
    for ingress in namespace.all("ingresses"):
        [path] = ingress["spec"]["rules"][0]["http"]["paths"]
        backend, annotations = path["backend"]["service"], ingress["metadata"]["annotations"]
        service = namespace.get("service", backend["name"])
        assert [port["name"] for port in service["spec"]["ports"]] == [backend["port"]["name"]]
        assert selects({"matchLabels": service["spec"]["selector"]}, pod_labels(namespace, "lobby"))
        assert not selects({"matchLabels": service["spec"]["selector"]}, pod_labels(namespace, "engine"))
        nginx = annotations["nginx.ingress.kubernetes.io/backend-protocol"]
        traefik = service["metadata"]["annotations"]["traefik.ingress.kubernetes.io/service.serversscheme"]
        ways.add((path["path"], nginx, traefik, "cert-manager.io/issuer" in annotations))
    assert ways == {("/", "GRPC", "h2c", True), ("/play", "HTTP", "http", False)}
    assert "10.0.0.0/8" in trusted_proxies(namespace)


def test_the_http_route_leads_to_lobbies_that_trust_the_gateway(namespace: Namespace) -> None:
    with pytest.raises(Failed, match="httpRoute.parentRefs must"):
        namespace.helm("install", CHART, "--set=httpRoute.enabled=true")
    namespace.helm("install", CHART)
    assert trusted_proxies(namespace) == []

    namespace.helm("upgrade", CHART, GATEWAY_VALUES, "--set=lobby.service.port=80")
    [route] = namespace.all("httproutes")
    assert route["spec"]["hostnames"] == ["play.example.com"]
    rest, play = route["spec"]["rules"]
    assert play["matches"] == [{"path": {"type": "Exact", "value": "/play"}}]
    for rule, protocol in ((rest, "kubernetes.io/h2c"), (play, "kubernetes.io/ws")):
        assert rule["timeouts"] == {"request": "0s"}
        [backend] = rule["backendRefs"]
        service = namespace.get("service", backend["name"])["spec"]
        [port] = service["ports"]
        assert (port["port"], port["appProtocol"]) == (backend["port"], protocol)
        assert selects({"matchLabels": service["selector"]}, pod_labels(namespace, "lobby"))
    assert "10.0.0.0/8" in trusted_proxies(namespace)


def test_the_pod_monitor_scrapes_lobbies_and_engines(namespace: Namespace) -> None:
    namespace.helm("install", CHART, GATEWAY_VALUES)
    [monitor] = namespace.all("podmonitors")
    assert monitor["metadata"]["labels"]["release"] == "kube-prometheus-stack"
    [endpoint] = monitor["spec"]["podMetricsEndpoints"]
    for component in ("lobby", "engine"):
        assert selects(monitor["spec"]["selector"], pod_labels(namespace, component))
        server = container(namespace, component)
        [port] = [port["containerPort"] for port in server["ports"] if port["name"] == endpoint["port"]]
        assert f"--metrics-listen=0.0.0.0:{port}" in server["args"]
    [postgres] = namespace.all("statefulsets")
    assert not selects(monitor["spec"]["selector"], postgres["spec"]["template"]["metadata"]["labels"])


def test_an_engines_workers_fit_its_memory_at_their_worst(namespace: Namespace) -> None:
    namespace.helm("install", CHART)
    engine = container(namespace, "engine")
    sizes = {variable["name"]: variable.get("value") for variable in engine["env"]}
    workers = 2 * int(sizes["CROUPIER_WORKERS"]) + int(sizes["CROUPIER_AI_THREADS"]) + 7
    limit_mib = 1024 * int(engine["resources"]["limits"]["memory"].removesuffix("Gi"))
    assert workers * 128 + 512 <= limit_mib

    own = '--set-json=engine.env=[{"name": "CROUPIER_WORKERS", "value": "1"}]'
    namespace.helm("upgrade", CHART, own)
    variables = container(namespace, "engine")["env"]
    assert [v["value"] for v in variables if v["name"] == "CROUPIER_WORKERS"] == ["1"]

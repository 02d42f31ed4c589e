"""Which CI job this process is part of, by the variables that each service sets."""

from collections.abc import Mapping

from approvals.runner.store.excerpts import excerpt
from approvals.runner.store.records import Job

# The variable that marks a service, then its name, job, commit and actor.
_SERVICES = {
    "GITHUB_ACTIONS": (
        "GitHub Actions",
        "{GITHUB_SERVER_URL}/{GITHUB_REPOSITORY}/actions/runs/{GITHUB_RUN_ID}",
        *("GITHUB_SHA", "GITHUB_ACTOR"),
    ),
    "GITLAB_CI": ("GitLab CI", "{CI_JOB_URL}", "CI_COMMIT_SHA", "GITLAB_USER_LOGIN"),
    "CIRCLECI": ("CircleCI", "{CIRCLE_BUILD_URL}", "CIRCLE_SHA1", "CIRCLE_USERNAME"),
    "BUILDKITE": (
        "Buildkite",
        *("{BUILDKITE_BUILD_URL}", "BUILDKITE_COMMIT", "BUILDKITE_BUILD_CREATOR"),
    ),
    "JENKINS_URL": ("Jenkins", "{BUILD_URL}", "GIT_COMMIT", "BUILD_USER_ID"),
    "TF_BUILD": (
        "Azure Pipelines",
        "{SYSTEM_COLLECTIONURI}{SYSTEM_TEAMPROJECTID}/_build/results?buildId={BUILD_BUILDID}",
        *("BUILD_SOURCEVERSION", "BUILD_REQUESTEDFOR"),
    ),
    "BITBUCKET_BUILD_NUMBER": (
        "Bitbucket Pipelines",
        "{BITBUCKET_GIT_HTTP_ORIGIN}/pipelines/results/{BITBUCKET_BUILD_NUMBER}",
        *("BITBUCKET_COMMIT", "BITBUCKET_STEP_TRIGGERER_UUID"),
    ),
}


class _BlankIfUnset(dict[str, str]):
    def __missing__(self, name: str) -> str:
        return ""


def current_job(environ: Mapping[str, str]) -> Job | None:
    for marker, (service, job, commit, actor) in _SERVICES.items():
        if environ.get(marker):
            values = _BlankIfUnset(environ)
            return Job(
                service=service,
                job=excerpt(job.format_map(values)),
                commit=excerpt(values[commit]),
                actor=excerpt(values[actor]),
            )
    return None

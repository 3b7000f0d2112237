# Generated from the OpenAPI schema by `make client`. Do not edit.
# ruff: noqa: E501
"""A method for each operation of the REST API."""

from typing import Literal

from keytrack.client import models
from keytrack.client.connection import Connection, Content, Download, quote_path


class Operations(Connection):
    def set_up(self, body: models.Setup) -> models.Session:
        """Create an operator. If the name is taken, set that person's password and end their sessions."""
        return self._call(models.Session, "POST", "/api/setup", body=body)

    def sign_in(self, body: models.SignIn) -> models.Session:
        """Sign in as an operator or a reviewer."""
        return self._call(models.Session, "POST", "/api/sessions", body=body)

    def sign_in_by_link(self, body: models.Link) -> models.Session:
        """Sign in with the one-time link that `keytrack annotate` printed."""
        return self._call(models.Session, "POST", "/api/sessions/link", body=body)

    def show_caller(self) -> models.Caller:
        """Whose token this is."""
        return self._call(models.Caller, "GET", "/api/sessions/current")

    def sign_out(self) -> None:
        """End the token that makes this call."""
        self._send("DELETE", "/api/sessions/current")

    def list_tokens(self) -> list[models.TokenView]:
        """Your API tokens."""
        return self._call(list[models.TokenView], "GET", "/api/tokens")

    def create_token(self, body: models.NewToken) -> models.IssuedToken:
        """Make an API token."""
        return self._call(models.IssuedToken, "POST", "/api/tokens", body=body)

    def delete_token(self, token_id: str) -> None:
        """End one of your API tokens."""
        self._send("DELETE", f"/api/tokens/{quote_path(token_id)}")

    def list_team_invitations(self) -> list[models.TeamInvitation]:
        """The links that can still be used."""
        return self._call(list[models.TeamInvitation], "GET", "/api/team/invitations")

    def invite_member(self, body: models.NewTeamInvitation) -> models.IssuedTeamInvitation:
        """Make a link by which one person can join, within seven days."""
        return self._call(models.IssuedTeamInvitation, "POST", "/api/team/invitations", body=body)

    def withdraw_team_invitation(self, invitation_id: str) -> None:
        """End a link that has not been used."""
        self._send("DELETE", f"/api/team/invitations/{quote_path(invitation_id)}")

    def list_team(self) -> list[models.MemberView]:
        """Operators and reviewers, oldest first."""
        return self._call(list[models.MemberView], "GET", "/api/team")

    def join_team(self, body: models.JoinTeam) -> models.Session:
        """Use an invitation. It only ever makes a new account: a name that is taken gets 409."""
        return self._call(models.Session, "POST", "/api/team", body=body)

    def remove_member(self, member_id: str) -> None:
        """End someone's password, tokens and unused invitations. What they submitted and decided stays."""
        self._send("DELETE", f"/api/team/{quote_path(member_id)}")

    def create_invitation(self, project_id: str, body: models.NewInvitation) -> models.IssuedInvitation:
        """Make a link that lets workers take this project's jobs."""
        return self._call(
            models.IssuedInvitation, "POST", f"/api/projects/{quote_path(project_id)}/invitations", body=body
        )

    def list_invitations(self, project_id: str) -> list[models.InvitationView]:
        """The project's invitations, oldest first."""
        return self._call(
            list[models.InvitationView], "GET", f"/api/projects/{quote_path(project_id)}/invitations"
        )

    def change_invitation(self, invitation_id: str, body: models.InvitationChange) -> models.InvitationView:
        """Change its seats. Those who have joined stay, so 0 closes it to newcomers alone."""
        return self._call(
            models.InvitationView, "PATCH", f"/api/invitations/{quote_path(invitation_id)}", body=body
        )

    def revoke_invitation(self, invitation_id: str) -> None:
        """Shut out everyone who joined by this link. Their submissions stay; jobs in hand go back to the pool."""
        self._send("DELETE", f"/api/invitations/{quote_path(invitation_id)}")

    def invite_worker(self, project_id: str, body: models.NewWorker) -> models.InvitedWorker:
        """Make one named worker, and their personal link. They can be assigned work before they open it."""
        return self._call(
            models.InvitedWorker, "POST", f"/api/projects/{quote_path(project_id)}/workers", body=body
        )

    def list_workers(self, project_id: str) -> list[models.WorkerView]:
        """The project's workers: the flagged first, then from the lowest score up."""
        return self._call(list[models.WorkerView], "GET", f"/api/projects/{quote_path(project_id)}/workers")

    def join(self, body: models.Join) -> models.Joined:
        """Become a worker, or sign in again as one."""
        return self._call(models.Joined, "POST", "/api/workers", body=body)

    def sign_in_worker(self, body: models.Link) -> models.Session:
        """Sign in with what follows `worker=` in a personal link. It can be used any number of times."""
        return self._call(models.Session, "POST", "/api/sessions/personal", body=body)

    def replace_own_link(self) -> models.PersonalLink:
        """Make yourself a new personal link. The old one stops working, and you stay signed in."""
        return self._call(models.PersonalLink, "POST", "/api/work/link")

    def reissue_link(self, worker_id: str) -> models.PersonalLink:
        """Make a worker a new personal link. The old one stops working, and they are signed out everywhere."""
        return self._call(models.PersonalLink, "POST", f"/api/workers/{quote_path(worker_id)}/link")

    def end_link(self, worker_id: str) -> None:
        """End a worker's link and sign them out everywhere. Their work stays, and a new link lets them go on."""
        self._send("DELETE", f"/api/workers/{quote_path(worker_id)}/link")

    def list_people(self, project_id: str) -> list[models.PersonView]:
        """Who can be assigned work, by name: the team, and invited workers who are not shut out."""
        return self._call(list[models.PersonView], "GET", f"/api/projects/{quote_path(project_id)}/people")

    def assign(self, project_id: str, body: models.Assign) -> models.Assigned:
        """Set segments aside for one person, or move them. Saved tracks go along. Safe to repeat."""
        return self._call(
            models.Assigned, "POST", f"/api/projects/{quote_path(project_id)}/assigned", body=body
        )

    def list_assigned(self, project_id: str) -> list[models.AssignedWork]:
        """What each person has still to do, by name and video."""
        return self._call(
            list[models.AssignedWork], "GET", f"/api/projects/{quote_path(project_id)}/assigned"
        )

    def list_own_assigned(self) -> list[models.AssignedWork]:
        """What you have still to do, in every project. A worker gets no such list, as it would give gold away."""
        return self._call(list[models.AssignedWork], "GET", "/api/assigned")

    def add_comment(self, segment_id: str, body: models.NewComment) -> models.CommentView:
        """It goes to the invited worker who last submitted the segment, or else to the member who did."""
        return self._call(
            models.CommentView, "POST", f"/api/segments/{quote_path(segment_id)}/comments", body=body
        )

    def list_comments(
        self,
        *,
        project_id: str | None = None,
        video_id: str | None = None,
        segment_id: str | None = None,
        resolved: bool | None = None,
        mine: bool = False,
        skip: int = 0,
        limit: int = 1000,
    ) -> list[models.CommentView]:
        """Comments that meet every condition given, in the order of their videos and frames."""
        return self._call(
            list[models.CommentView],
            "GET",
            "/api/comments",
            query={
                "project_id": project_id,
                "video_id": video_id,
                "segment_id": segment_id,
                "resolved": resolved,
                "mine": mine,
                "skip": skip,
                "limit": limit,
            },
        )

    def list_own_comments(self) -> list[models.WorkerComment]:
        """Comments on work that you have submitted: the open ones first, and then the newest."""
        return self._call(list[models.WorkerComment], "GET", "/api/work/comments")

    def answer_comment(self, comment_id: str, body: models.Reply) -> None:
        """An answer opens a resolved comment again, so that it is seen."""
        self._send("POST", f"/api/comments/{quote_path(comment_id)}/replies", body=body)

    def resolve_comment(self, comment_id: str) -> None:
        """Say that it is dealt with. Its worker and any member may."""
        self._send("PUT", f"/api/comments/{quote_path(comment_id)}/resolution")

    def reopen_comment(self, comment_id: str) -> None:
        """Say that it is not dealt with after all."""
        self._send("DELETE", f"/api/comments/{quote_path(comment_id)}/resolution")

    def show_figures(
        self, project_id: str, *, since: str | None = None, until: str | None = None, utc_offset: int = 0
    ) -> list[models.PersonFigures]:
        """Everyone who worked on the project in those days, by name. Practice and imports do not count."""
        return self._call(
            list[models.PersonFigures],
            "GET",
            f"/api/projects/{quote_path(project_id)}/figures",
            query={"since": since, "until": until, "utc_offset": utc_offset},
        )

    def download_figures(
        self,
        project_id: str,
        *,
        since: str | None = None,
        until: str | None = None,
        utc_offset: int = 0,
        daily: bool = False,
    ) -> Download:
        """The same figures, with a row for each person."""
        return self._download(
            "GET",
            f"/api/projects/{quote_path(project_id)}/figures/csv",
            query={"since": since, "until": until, "utc_offset": utc_offset, "daily": daily},
        )

    def list_projects(self) -> list[models.ProjectView]:
        """Every project, oldest first. For a reviewer, `rates` and `crowd` read as if they had never been set."""
        return self._call(list[models.ProjectView], "GET", "/api/projects")

    def create_project(self, body: models.NewProject) -> models.ProjectView:
        """Start a project. A plain label's id is its name in lower case."""
        return self._call(models.ProjectView, "POST", "/api/projects", body=body)

    def show_project(self, project_id: str) -> models.ProjectView:
        """One project."""
        return self._call(models.ProjectView, "GET", f"/api/projects/{quote_path(project_id)}")

    def change_project(self, project_id: str, body: models.ProjectChange) -> models.ProjectView:
        """Change a project. Removing a label, attribute or choice that tracks use gets 409.

        A label that is removed takes its rate, its IoU and its classes with it."""
        return self._call(models.ProjectView, "PATCH", f"/api/projects/{quote_path(project_id)}", body=body)

    def delete_project(self, project_id: str, *, discard_work: bool = False) -> None:
        """Delete a project with its videos and workers, on the same conditions as a video."""
        self._send("DELETE", f"/api/projects/{quote_path(project_id)}", query={"discard_work": discard_work})

    def add_example(
        self,
        project_id: str,
        content: Content,
        *,
        media_type: Literal["image/png", "image/jpeg", "image/webp", "image/gif"],
        caption: str = "",
    ) -> models.ExampleView:
        """Add a picture of up to 8 MB, sent as the body."""
        return self._call(
            models.ExampleView,
            "POST",
            f"/api/projects/{quote_path(project_id)}/examples",
            content=content,
            media_type=media_type,
            query={"caption": caption},
        )

    def list_examples(self, project_id: str) -> list[models.ExampleView]:
        """The project's example pictures, oldest first."""
        return self._call(list[models.ExampleView], "GET", f"/api/projects/{quote_path(project_id)}/examples")

    def show_example(self, example_id: str) -> Download:
        """The picture."""
        return self._download("GET", f"/api/examples/{quote_path(example_id)}")

    def delete_example(self, example_id: str) -> None:
        """Remove a picture."""
        self._send("DELETE", f"/api/examples/{quote_path(example_id)}")

    def list_videos(self, project_id: str) -> list[models.VideoView]:
        """The project's videos, oldest first."""
        return self._call(list[models.VideoView], "GET", f"/api/projects/{quote_path(project_id)}/videos")

    def upload_video(
        self,
        project_id: str,
        content: Content,
        *,
        name: str,
        segment_seconds: float = 10,
        overlap_seconds: float = 1,
        first_frame: int = 0,
        last_frame: int | None = None,
    ) -> models.VideoView:
        """Send a video, or a zip of images, as the body. Follow its progress at the `Location` header.

        Safe to repeat: the same file with the same options gives the same video."""
        return self._call(
            models.VideoView,
            "POST",
            f"/api/projects/{quote_path(project_id)}/videos",
            content=content,
            query={
                "name": name,
                "segment_seconds": segment_seconds,
                "overlap_seconds": overlap_seconds,
                "first_frame": first_frame,
                "last_frame": last_frame,
            },
        )

    def show_video(self, video_id: str, *, wait: float = 0) -> models.VideoView:
        """One video. `wait` holds the reply until it is ready or has failed."""
        return self._call(
            models.VideoView, "GET", f"/api/videos/{quote_path(video_id)}", query={"wait": wait}
        )

    def change_video(self, video_id: str, body: models.VideoChange) -> models.VideoView:
        """Rename a video, or set its own schedule, its ignore regions or its split."""
        return self._call(models.VideoView, "PATCH", f"/api/videos/{quote_path(video_id)}", body=body)

    def delete_video(self, video_id: str, *, discard_work: bool = False) -> None:
        """Delete a video. If it holds work, this needs `discard_work=true`; if that was paid, it stays."""
        self._send("DELETE", f"/api/videos/{quote_path(video_id)}", query={"discard_work": discard_work})

    def list_segments(self, video_id: str, *, first: int = 0, limit: int = 1000) -> list[models.SegmentView]:
        """The video's segments in order of time, as far as they have been cut."""
        return self._call(
            list[models.SegmentView],
            "GET",
            f"/api/videos/{quote_path(video_id)}/segments",
            query={"first": first, "limit": limit},
        )

    def show_segment_media(self, segment_id: str) -> Download:
        """The segment's proxy."""
        return self._download("GET", f"/api/segments/{quote_path(segment_id)}/media")

    def show_thumbnail(self, segment_id: str, end: Literal["first", "last"]) -> Download:
        """A small picture of the segment's first or last frame."""
        return self._download("GET", f"/api/segments/{quote_path(segment_id)}/thumbnails/{quote_path(end)}")

    def change_segment(self, segment_id: str, body: models.SegmentChange) -> None:
        """Exclude a segment, or undo a false cut. Both can be taken back, and neither loses work."""
        self._send("PATCH", f"/api/segments/{quote_path(segment_id)}", body=body)

    def take_work(self) -> models.JobView | None:
        """Your job in hand, or else the next free one. No two workers get the same."""
        return self._call(models.JobView | None, "POST", "/api/work")

    def practise(self) -> models.JobView:
        """An unpaid job with its answer shown. Your real job stays in hand."""
        return self._call(models.JobView, "POST", "/api/practice")

    def open_segment_job(self, segment_id: str) -> models.JobView:
        """Your own job on any segment. On a finished one it is a correction of the current tracks."""
        return self._call(models.JobView, "POST", f"/api/segments/{quote_path(segment_id)}/job")

    def show_job(self, job_id: str, *, wait: float = 0) -> models.JobView:
        """The job and its tracks. `wait` holds the reply while it is being checked."""
        return self._call(models.JobView, "GET", f"/api/jobs/{quote_path(job_id)}", query={"wait": wait})

    def show_job_media(self, job_id: str) -> Download:
        """The segment, as H.264 at a constant rate."""
        return self._download("GET", f"/api/jobs/{quote_path(job_id)}/media")

    def show_job_example(self, job_id: str, example_id: str) -> Download:
        """A picture from the job's instructions."""
        return self._download("GET", f"/api/jobs/{quote_path(job_id)}/examples/{quote_path(example_id)}")

    def save(self, job_id: str, body: models.Save) -> models.Saved:
        """Put and delete tracks, all or none. A stale revision gets 409; repeating the last save is harmless."""
        return self._call(models.Saved, "PATCH", f"/api/jobs/{quote_path(job_id)}/tracks", body=body)

    def show_paths(
        self,
        job_id: str,
        *,
        wait: float = 0,
        have: str = "",
        until: Literal["complete", "change"] = "complete",
    ) -> models.PathsView:
        """The tracker's box on every frame, and where it wants a key frame. `wait` holds while any is pending."""
        return self._call(
            models.PathsView,
            "GET",
            f"/api/jobs/{quote_path(job_id)}/paths",
            query={"wait": wait, "have": have, "until": until},
        )

    def list_detections(self, job_id: str) -> models.DetectionsView:
        """The boxes from which the job's proposal was made, in a track or not, in order of frames."""
        return self._call(models.DetectionsView, "GET", f"/api/jobs/{quote_path(job_id)}/detections")

    def submit(self, job_id: str, body: models.Submit) -> models.JobView:
        """Freeze the tracks and the paths that you saw, and have them checked. Safe to repeat.

        If newer work on these frames has arrived, it is merged into a member's job, and the answer is 409."""
        return self._call(models.JobView, "POST", f"/api/jobs/{quote_path(job_id)}/submission", body=body)

    def merge_newer_work(self, job_id: str, body: models.Merge) -> models.JobView:
        """Take in newer work on these frames, and say whose version counts where you both changed an object."""
        return self._call(models.JobView, "POST", f"/api/jobs/{quote_path(job_id)}/merge", body=body)

    def list_earlier_objects(
        self, job_id: str, *, label: str | None = None, first: int = 0, limit: int = 50
    ) -> list[models.EarlierObject]:
        """Objects that ended in an earlier segment, the nearest first. One of your tracks may continue one."""
        return self._call(
            list[models.EarlierObject],
            "GET",
            f"/api/jobs/{quote_path(job_id)}/earlier-objects",
            query={"label": label, "first": first, "limit": limit},
        )

    def hand_back(self, job_id: str, body: models.HandBack) -> None:
        """Give the job up. The operator sees the reason, and the segment goes to someone else."""
        self._send("POST", f"/api/jobs/{quote_path(job_id)}/return", body=body)

    def list_failures(self) -> list[models.FailureView]:
        """The latest 500 events that failed on every attempt. `subject` is the id of a video, job or export."""
        return self._call(list[models.FailureView], "GET", "/api/failures")

    def retry_failure(self, failure_id: str) -> None:
        """Deliver the event again, with a fresh set of attempts."""
        self._send("POST", f"/api/failures/{quote_path(failure_id)}/retry")

    def show_proposals(self, project_id: str) -> models.ProposalsView:
        """How many segments have proposed tracks, what is running, and each detector's score."""
        return self._call(models.ProposalsView, "GET", f"/api/projects/{quote_path(project_id)}/proposals")

    def change_proposals(self, project_id: str, body: models.ProposalsRequest) -> models.ProposalsView:
        """Propose or learn again, or withdraw. Jobs that have begun keep their tracks."""
        return self._call(
            models.ProposalsView, "POST", f"/api/projects/{quote_path(project_id)}/proposals", body=body
        )

    def list_formats(self) -> list[models.FormatView]:
        """What can be exported and imported."""
        return self._call(list[models.FormatView], "GET", "/api/formats")

    def create_export(self, video_id: str, body: models.NewExport) -> models.ExportView:
        """Have the video's stitched tracks written to a file. Follow it at the `Location` header."""
        return self._call(models.ExportView, "POST", f"/api/videos/{quote_path(video_id)}/exports", body=body)

    def create_project_export(self, project_id: str, body: models.NewExport) -> models.ExportView:
        """Have all videos that hold finished work written to one zip. Follow it at the `Location` header."""
        return self._call(
            models.ExportView, "POST", f"/api/projects/{quote_path(project_id)}/exports", body=body
        )

    def list_exports(self, project_id: str, *, video_id: str | None = None) -> list[models.ExportView]:
        """The latest 100, newest first."""
        return self._call(
            list[models.ExportView],
            "GET",
            f"/api/projects/{quote_path(project_id)}/exports",
            query={"video_id": video_id},
        )

    def delete_export(self, export_id: str) -> None:
        """Delete its file, or stop writing it."""
        self._send("DELETE", f"/api/exports/{quote_path(export_id)}")

    def show_export(self, export_id: str, *, wait: float = 0) -> models.ExportView:
        """One export. `wait` holds the reply while it is being written."""
        return self._call(
            models.ExportView, "GET", f"/api/exports/{quote_path(export_id)}", query={"wait": wait}
        )

    def download_export(self, export_id: str) -> Download:
        """The file. Its name says `unfinished` if the export has gaps."""
        return self._download("GET", f"/api/exports/{quote_path(export_id)}/file")

    def create_download_link(self, export_id: str) -> models.DownloadLink:
        """An address from which a browser, which cannot add a header, can save the file."""
        return self._call(models.DownloadLink, "POST", f"/api/exports/{quote_path(export_id)}/link")

    def download_by_link(self, secret: str) -> Download:
        """The file that a download link was made for."""
        return self._download("GET", f"/api/downloads/{quote_path(secret)}")

    def show_stats(self, project_id: str, *, validation: float = 0.2, wait: float = 0) -> models.Stats:
        """What an export of all frames would hold, and how it would be split.

        A video is counted once its work has rested for a minute or two, or when `count_videos` asks. `wait`
        holds the reply while any is uncounted."""
        return self._call(
            models.Stats,
            "GET",
            f"/api/projects/{quote_path(project_id)}/stats",
            query={"validation": validation, "wait": wait},
        )

    def count_videos(self, project_id: str) -> None:
        """Have the videos whose work has changed counted now."""
        self._send("POST", f"/api/projects/{quote_path(project_id)}/stats")

    def list_crops(
        self, project_id: str, *, label: str, skip: int = 0, limit: int = 24
    ) -> list[models.TrackCrop]:
        """Where to see each track of a label, by video and id, as of when `show_stats` last counted them."""
        return self._call(
            list[models.TrackCrop],
            "GET",
            f"/api/projects/{quote_path(project_id)}/gallery",
            query={"label": label, "skip": skip, "limit": limit},
        )

    def set_track_label(self, video_id: str, track: int, body: models.NewLabel) -> None:
        """Give a whole track another label, as the caller's correction of each segment that it is in.

        Its boxes and its id stay. It loses the attributes that the new label does not have."""
        self._send("PUT", f"/api/videos/{quote_path(video_id)}/tracks/{quote_path(track)}/label", body=body)

    def change_publication(self, project_id: str, body: models.Publication) -> models.CrowdStatus:
        """Publish, pause, resume or withdraw a project or one video, or publish a random pilot."""
        return self._call(
            models.CrowdStatus, "POST", f"/api/projects/{quote_path(project_id)}/publication", body=body
        )

    def show_crowd(self, project_id: str) -> models.CrowdStatus:
        """Progress, money, and the forecast for the whole project."""
        return self._call(models.CrowdStatus, "GET", f"/api/projects/{quote_path(project_id)}/crowd")

    def make_gold(self, segment_id: str, body: models.NewGold) -> None:
        """Test workers on this segment. Correcting it in the editor corrects the truth."""
        self._send("PUT", f"/api/segments/{quote_path(segment_id)}/gold", body=body)

    def retire_gold(self, segment_id: str) -> None:
        """Stop handing it out. Whoever has it in hand is still graded and paid."""
        self._send("DELETE", f"/api/segments/{quote_path(segment_id)}/gold")

    def list_gold(self, project_id: str) -> list[models.GoldView]:
        """The gold segments, with how workers fare on them."""
        return self._call(list[models.GoldView], "GET", f"/api/projects/{quote_path(project_id)}/gold")

    def clear_worker(self, worker_id: str) -> None:
        """Let a flagged worker go on. What they have done so far no longer counts against them."""
        self._send("POST", f"/api/workers/{quote_path(worker_id)}/clear")

    def block_worker(self, worker_id: str) -> None:
        """Shut a worker out for good. Their segments are redone, their tracks kept, and their pay stays owed.

        The invitation that they came by admits nobody new from now on."""
        self._send("POST", f"/api/workers/{quote_path(worker_id)}/block")

    def sample_worker(self, worker_id: str, *, jobs: int = 3, frames: int = 4) -> list[models.Sample]:
        """Jobs drawn at random from the worker's real work, with their boxes on evenly spaced frames."""
        return self._call(
            list[models.Sample],
            "GET",
            f"/api/workers/{quote_path(worker_id)}/samples",
            query={"jobs": jobs, "frames": frames},
        )

    def preview_listing(self, listing_id: str) -> models.Preview:
        """What a worker may see before they accept the task. No video is shown."""
        return self._call(models.Preview, "GET", f"/api/listings/{quote_path(listing_id)}")

    def enter(self, listing_id: str, body: models.Claim) -> models.Session:
        """Sign in for one assignment, once the market has been asked about it. Safe to repeat."""
        return self._call(
            models.Session, "POST", f"/api/listings/{quote_path(listing_id)}/entries", body=body
        )

    def show_outline(self, video_id: str) -> models.Outline:
        """Where every segment lies, in one small reply."""
        return self._call(models.Outline, "GET", f"/api/videos/{quote_path(video_id)}/outline")

    def show_stitched_tracks(self, segment_id: str, *, wait: float = 0) -> models.SegmentTracks:
        """The video's tracks on this segment's frames, as they are exported. `wait` is for the stitcher."""
        return self._call(
            models.SegmentTracks,
            "GET",
            f"/api/segments/{quote_path(segment_id)}/tracks",
            query={"wait": wait},
        )

    def list_doubts(
        self, video_id: str, *, first: int = 0, limit: int = 50, dismissed: bool = False
    ) -> models.Doubts:
        """Likely faults inside segments and at their borders, the worst first."""
        return self._call(
            models.Doubts,
            "GET",
            f"/api/videos/{quote_path(video_id)}/doubts",
            query={"first": first, "limit": limit, "dismissed": dismissed},
        )

    def dismiss_doubt(self, doubt_id: str) -> None:
        """Take it off the queue. It comes back only if the boxes that it is about change."""
        self._send("PUT", f"/api/doubts/{quote_path(doubt_id)}/dismissal")

    def restore_doubt(self, doubt_id: str) -> None:
        """Put it back on the queue."""
        self._send("DELETE", f"/api/doubts/{quote_path(doubt_id)}/dismissal")

    def join_tracks(self, video_id: str, body: models.NewJoin, *, wait: float = 5) -> models.LinkView:
        """Make two tracks one, however long the object was away. The older id stays."""
        return self._call(
            models.LinkView,
            "POST",
            f"/api/videos/{quote_path(video_id)}/joins",
            body=body,
            query={"wait": wait},
        )

    def split_track(self, video_id: str, body: models.NewSplit, *, wait: float = 5) -> models.LinkView:
        """End a track at a border. Within a segment, split it in the editor."""
        return self._call(
            models.LinkView,
            "POST",
            f"/api/videos/{quote_path(video_id)}/splits",
            body=body,
            query={"wait": wait},
        )

    def list_links(self, video_id: str, *, first: int = 0, limit: int = 50) -> list[models.LinkView]:
        """Reviewers' joins and splits, newest first."""
        return self._call(
            list[models.LinkView],
            "GET",
            f"/api/videos/{quote_path(video_id)}/links",
            query={"first": first, "limit": limit},
        )

    def undo_link(self, link_id: str, *, wait: float = 5) -> None:
        """Take back a join or split, so that the stitcher's own link counts again."""
        self._send("DELETE", f"/api/links/{quote_path(link_id)}", query={"wait": wait})

    def list_versions(self, segment_id: str) -> list[models.Version]:
        """Oldest first."""
        return self._call(list[models.Version], "GET", f"/api/segments/{quote_path(segment_id)}/versions")

    def show_version(self, version_id: str) -> models.VersionTracks:
        """The tracks just as they were submitted."""
        return self._call(models.VersionTracks, "GET", f"/api/versions/{quote_path(version_id)}")

    def take_back_version(self, version_id: str) -> None:
        """Undo a correction of yours that is current. The version before it counts again, with its ids."""
        self._send("POST", f"/api/versions/{quote_path(version_id)}/take-back")

    def send_back(self, segment_id: str, body: models.SendBack) -> models.SentBack:
        """Take the segment's work out of the result, and have it done again. Its versions and its pay stay.

        A worker who came by invitation gets the tracks and the note, and is paid for the objects that they add.
        Otherwise it is a new job like any other, without the note, which would show that it is not gold."""
        return self._call(
            models.SentBack, "POST", f"/api/segments/{quote_path(segment_id)}/send-back", body=body
        )

    def list_payments(
        self,
        project_id: str,
        *,
        troubled: bool = False,
        share: Literal["reward", "bonus", "over_cap", "donation", "extra"] | None = None,
        skip: int = 0,
        limit: int = 100,
    ) -> list[models.PaymentView]:
        """Payments as they stand now, newest first."""
        return self._call(
            list[models.PaymentView],
            "GET",
            f"/api/projects/{quote_path(project_id)}/payments",
            query={"troubled": troubled, "share": share, "skip": skip, "limit": limit},
        )

    def show_ledger(self, project_id: str, *, skip: int = 0, limit: int = 100) -> list[models.LedgerLine]:
        """All that has happened to the project's money, newest first. No line is ever changed or removed."""
        return self._call(
            list[models.LedgerLine],
            "GET",
            f"/api/projects/{quote_path(project_id)}/ledger",
            query={"skip": skip, "limit": limit},
        )

    def decide_payment(self, payment_id: str, body: models.Verdict) -> models.PaymentView:
        """Decide on a payment that waits for you. The reply shows the result if the turk service is running."""
        return self._call(
            models.PaymentView, "POST", f"/api/payments/{quote_path(payment_id)}/decision", body=body
        )

    def create_payout(self, project_id: str) -> models.PayoutView:
        """Gather all that is owed to invited workers and charities, and is in no payout yet."""
        return self._call(models.PayoutView, "POST", f"/api/projects/{quote_path(project_id)}/payouts")

    def list_payouts(self, project_id: str) -> list[models.PayoutView]:
        """The project's payouts, newest first."""
        return self._call(list[models.PayoutView], "GET", f"/api/projects/{quote_path(project_id)}/payouts")

    def download_payout(self, payout_id: str) -> Download:
        """A row for each worker and each charity."""
        return self._download("GET", f"/api/payouts/{quote_path(payout_id)}/csv")

    def mark_paid(self, payout_id: str) -> models.PayoutView:
        """Say that you have paid everyone on it. The ledger follows within seconds. Safe to repeat."""
        return self._call(models.PayoutView, "POST", f"/api/payouts/{quote_path(payout_id)}/paid")

    def show_earnings(self) -> models.Earnings:
        """Your own, even after you have been shut out. From a market, those of the one assignment."""
        return self._call(models.Earnings, "GET", "/api/earnings")

    def find_jobs(
        self,
        project_id: str,
        *,
        video_id: str | None = None,
        frame: int | None = None,
        worker_id: str | None = None,
        state: Literal["open", "leased", "checking", "accepted", "returned", "withdrawn", "discarded"]
        | None = None,
        market_id: str | None = None,
        after: str | None = None,
        limit: int = 100,
    ) -> list[models.FoundJob]:
        """Jobs that meet every condition given, in the order of their videos and segments."""
        return self._call(
            list[models.FoundJob],
            "GET",
            f"/api/projects/{quote_path(project_id)}/jobs",
            query={
                "video_id": video_id,
                "frame": frame,
                "worker_id": worker_id,
                "state": state,
                "market_id": market_id,
                "after": after,
                "limit": limit,
            },
        )

    def message_worker(self, worker_id: str, body: models.NewMessage) -> None:
        """Have the worker's market pass on a message. If that fails, it shows among the failures."""
        self._send("POST", f"/api/workers/{quote_path(worker_id)}/messages", body=body)

    def pay_extra(self, job_id: str, body: models.Extra) -> models.ExtraView:
        """Add to the pay for an accepted job, within the budget. Safe to repeat."""
        return self._call(models.ExtraView, "PUT", f"/api/jobs/{quote_path(job_id)}/extra", body=body)

    def create_webhook(self, project_id: str, body: models.NewWebhook) -> models.IssuedWebhook:
        """Have a signed POST sent to this URL whenever one of the project's videos finishes or fails."""
        return self._call(
            models.IssuedWebhook, "POST", f"/api/projects/{quote_path(project_id)}/webhooks", body=body
        )

    def list_webhooks(self, project_id: str) -> list[models.WebhookView]:
        """The project's webhooks, oldest first."""
        return self._call(list[models.WebhookView], "GET", f"/api/projects/{quote_path(project_id)}/webhooks")

    def try_webhook(self, webhook_id: str) -> models.DeliveryView:
        """Send a delivery of the type `test`, once, and say how that went."""
        return self._call(models.DeliveryView, "POST", f"/api/webhooks/{quote_path(webhook_id)}/test")

    def delete_webhook(self, webhook_id: str) -> None:
        """End a webhook, and its deliveries that are still being tried."""
        self._send("DELETE", f"/api/webhooks/{quote_path(webhook_id)}")

    def add_known_video(self, project_id: str, body: models.KnownVideo) -> models.VideoView | None:
        """Spare an upload: the video that is there already, even a failed one, or a new one from its file."""
        return self._call(
            models.VideoView | None, "POST", f"/api/projects/{quote_path(project_id)}/videos/known", body=body
        )

    def create_import(
        self,
        video_id: str,
        content: Content,
        *,
        columns: str | None = None,
        frame_base: int | None = None,
        name: str = "the file",
        use: Literal["gold", "finished", "start", "detections"],
        format: str | None = None,
        label: list[str] | None = None,
        drawn_on: str | None = None,
        tolerance: float | None = None,
        fill: int = 0,
        first_frame: int | None = None,
        last_frame: int | None = None,
        replace: bool = False,
    ) -> models.ImportView:
        """Send an annotation file, or a zip that holds one, as the body. Follow it at the `Location` header.

        It waits for the video to be cut. A bad file is refused whole, with its line and cause in `error`."""
        return self._call(
            models.ImportView,
            "POST",
            f"/api/videos/{quote_path(video_id)}/imports",
            content=content,
            query={
                "columns": columns,
                "frame_base": frame_base,
                "name": name,
                "use": use,
                "format": format,
                "label": label,
                "drawn_on": drawn_on,
                "tolerance": tolerance,
                "fill": fill,
                "first_frame": first_frame,
                "last_frame": last_frame,
                "replace": replace,
            },
        )

    def list_imports(self, video_id: str) -> list[models.ImportView]:
        """The latest 100, newest first."""
        return self._call(list[models.ImportView], "GET", f"/api/videos/{quote_path(video_id)}/imports")

    def show_import(self, import_id: str, *, wait: float = 0) -> models.ImportView:
        """One import. `wait` holds the reply while it is being read."""
        return self._call(
            models.ImportView, "GET", f"/api/imports/{quote_path(import_id)}", query={"wait": wait}
        )

    def delete_import(self, import_id: str, *, withdraw_work: bool = False) -> None:
        """Cancel an import that is under way, or stop new jobs from beginning with its proposals.

        The finished work and gold of an import that has ended stay, unless `withdraw_work` is set. After that, or
        after cancelling, the video is as it was before, except that people's later corrections stay."""
        self._send("DELETE", f"/api/imports/{quote_path(import_id)}", query={"withdraw_work": withdraw_work})

    def match_files(self, project_id: str, body: models.FolderListing) -> models.FolderMatch:
        """Sort a folder's files by the videos whose names they have. It changes nothing."""
        return self._call(
            models.FolderMatch, "POST", f"/api/projects/{quote_path(project_id)}/import-matches", body=body
        )

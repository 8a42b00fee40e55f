"""What the API takes and gives. These are its OpenAPI documentation too."""

from datetime import date, datetime
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

BATCH = 1000
Text = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")]


class Asked(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Batch(Asked):
    ids: list[Text] = Field(min_length=1, max_length=BATCH, description="As strings.", examples=[["12347"]])
    tags: list[Text] = Field([], max_length=BATCH, description="Left out, all that the key may read.")
    business_date: date | None = Field(None, description="Left out, each tag's latest.")


class RunOrder(Asked):
    business_date: date | None = Field(None, description="Left out, yesterday.")
    parameters: dict[Text, Text] = Field({}, examples=[{}])


class Error(BaseModel):
    error: str = Field(examples=["no_result"])
    message: str


class Entity(BaseModel):
    id: str
    known: bool = Field(description="Whether any of these tags has a row for it.")
    tags: dict[str, Any] = Field(examples=[{"tier": "vip", "spend": "5120.40", "orders": 0}])


class Dated(BaseModel):
    business_date: date = Field(description="The greatest of `tag_dates`.")
    tag_dates: dict[str, date] = Field(description="Each tag's own, which for a weekly one may be earlier.")
    unavailable: dict[str, str] = Field(
        description="If no tags were named, those that have no result, and why."
    )


class OneEntity(Dated, Entity):
    pass


class Entities(Dated):
    entities: list[Entity]


class HeldBack(BaseModel):
    business_date: date
    reason: str


class OfAudience(BaseModel):
    audience: str
    business_date: date
    held_back: HeldBack | None = Field(
        description="A newer result that waits for its owner, and is not served."
    )


class Membership(OfAudience):
    id: str
    member: bool


class Page(OfAudience):
    total: int = Field(description="Of all pages together.")
    next_cursor: str | None = Field(description="Null on the last page.")


class Members(Page):
    ids: list[str]


class Changes(Page):
    since: date
    joined: list[str]
    left: list[str]


class RunState(BaseModel):
    id: int
    job: str
    business_date: date
    state: str = Field(examples=["queued"])
    finished: bool
    started_at: datetime | None
    finished_at: datetime | None
    message: str

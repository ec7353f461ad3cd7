// How playing cards and chips look.

import { html, times } from "../dom.js";

const SUITS = { "♠": "spades", "♦": "diamonds", "♥": "hearts", "♣": "clubs" };
const IN_WORDS = /((?:\b(?:10|[2-9JQKA]))?[♠♦♥♣]\*?)/;

export const cardName = ({ rank, suit, wild }) => `${rank}${suit}${wild ? "*" : ""}`;

const outcomeOf = ({ outcome, hope }) => (hope ? `+${hope} hope` : outcome);

// For those who hear the page.
export const spoken = (card) => [`${card.rank} of ${SUITS[card.suit]}`, card.wild && "wild", card.trump && "trump", outcomeOf(card)].filter(Boolean).join(", ");

// A card, or its back if `card` is null.
export function playingCard(card) {
  if (!card) return html("span.playing-card.back", { role: "img", "aria-label": "a hidden card" });
  const { rank, suit, wild, trump, outcome } = card;
  return html(
    `span.playing-card.${SUITS[suit]}`,
    { role: "img", "aria-label": spoken(card), is: { wild, trump, ...(outcome && { [outcome]: true }) } },
    (trump || wild) && html("small.power", trump ? "trump" : "wild"),
    html("b", rank),
    html("i", suit),
    outcome && html("small.outcome", outcomeOf(card)),
  );
}

export const emptyPlace = (text = "") => html("span.playing-card.vacant", text);

// Text, with each card or suit in it set as a small card.
export const withCards = (text, plain) =>
  text.split(IN_WORDS).map((part, i) => (i % 2 ? html(`span.small-card.${SUITS[part.match(/[♠♦♥♣]/)]}`, { is: { wild: part.endsWith("*") } }, part) : plain(part)));

export const chips = (count) => html("span.chips", html("span.stack", times(count, () => html("i"))), html("span", html("b", count), count === 1 ? " chip" : " chips"));

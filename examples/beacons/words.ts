export const WORDS: string[] = `
  acorn anchor apron arrow attic badge bakery balloon banjo barrel basket beard bell blanket bottle bridge
  broom bubble bucket button cabin cactus camel candle canoe carpet castle cellar chain chalk cheese chimney
  circus cloud comet compass copper crown curtain desert diamond dolphin dragon drum eagle engine feather
  fence ferry flute forest fossil fountain garden ghost giant glacier glove hammer harbour harvest helmet
  honey island ivory jacket jungle kettle kitchen kite ladder lantern lemon library lizard magnet mask
  meadow mirror monkey needle nest oasis orchard otter oven paddle palace parrot pearl pepper piano pillow
  pirate planet pocket puppet quarry rabbit raft ribbon river robot rocket saddle salad scarf shadow shovel
  silver spider sponge stamp statue sugar temple thunder ticket tiger tower trumpet tunnel turtle umbrella
  valley violin volcano wagon wallet whistle window winter wizard zebra
`
  .trim()
  .split(/\s+/);
